"""The exact half of a derivation, in SymPy. It runs in a worker process, under a budget."""
