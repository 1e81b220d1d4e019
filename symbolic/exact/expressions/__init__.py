"""SymPy expressions with the engine's own nodes: how terms become them, and how they are taken apart."""
