"""What each relation is (a definition, a model, a condition or a claim), and what it declares."""
