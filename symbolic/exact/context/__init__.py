"""What is known at a place in a claim: facts, random variables, and the record of the rules used."""
