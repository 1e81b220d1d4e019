"""Sparse polynomials in atoms, and the rules for powers, logarithms and gamma functions."""
