"""What is given, and the `search` of `bounds` and `certificates` for a sign. `probes` only prunes it."""
