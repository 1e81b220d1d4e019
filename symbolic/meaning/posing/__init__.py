"""A relation, with the declarations that reach it, to claims: what they assume, and what is in doubt."""
