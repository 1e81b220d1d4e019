"""Means over random variables: their laws, how they depend on one another, and rules to average by."""
