"""Distributions as data: a density, its support and the domains of its parameters, all in LaTeX."""

from symbolic.families.family import Family
from symbolic.families.lookup import catalogue, named, written_as

__all__ = ["Family", "catalogue", "named", "written_as"]
