"""The table of declarations: what the text has said of each name, where it said so, and how long that holds."""
