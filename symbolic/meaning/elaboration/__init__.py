"""Syntax to terms: what each notation means, given how the text uses its letters. Names stay as written."""
