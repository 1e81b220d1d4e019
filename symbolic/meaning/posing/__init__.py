"""A relation to the claims that the engines are asked: definitions put in, assumptions gathered, doubts noted."""
