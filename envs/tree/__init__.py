"""A small game listed as a tree: its nodes, its sequence form, and the solver that uses that."""
