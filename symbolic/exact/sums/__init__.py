"""Sums, products and extremes over a range of symbolic length, and the conditions inside them."""
