"""The normal form under conditions (`scope`), and whether it vanishes (`zero`, `cases`)."""
