"""Limits by leading terms, continuity and derivatives."""
