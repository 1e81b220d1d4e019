"""One trial after another: drawing a point, meeting the conditions, comparing, and shrinking a counterexample."""
