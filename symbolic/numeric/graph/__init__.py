"""A claim as a graph of nodes, and the frames in which the nodes get their values."""
