"""A small game listed as a tree, for exact solvers."""
