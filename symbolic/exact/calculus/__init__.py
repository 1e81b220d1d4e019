"""Derivatives, integrals and limits of expressions that may hold sums and expectations."""
