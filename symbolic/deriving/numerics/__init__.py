"""The numeric half of a derivation. It works from the density as it was written, and never through SymPy."""
