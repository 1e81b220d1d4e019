"""A finished derivation or simulation, written out. Nothing here does mathematics."""
