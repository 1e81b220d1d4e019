"""Numbers with error bounds, in a fast arithmetic and a precise one."""
