"""One file for each command. Its `run` declares the options and does the work.

All of them are imported for `paizhuo --help`, so they import the other layers inside functions.
"""
