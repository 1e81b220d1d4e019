"""Signs and bounds of sums, integrals and expectations."""
