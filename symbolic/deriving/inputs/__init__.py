"""What the user asks for, read into a `Problem`, and the data."""
