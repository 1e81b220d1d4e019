"""The language server: it checks each open buffer as it is typed, and answers from the latest report."""
