"""Expectations under named laws or stated moments. `linearity` is the way in."""
