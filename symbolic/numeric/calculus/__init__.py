"""Derivatives, limits, integrals and series in numbers, each with a bound on its error."""
