"""What a check found, worded for people and for other programs. One module for each format."""
