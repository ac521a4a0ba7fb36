"""What the compiled code of every game shares.

A kernel is a small function over one row of a structured array. Numba does not check bounds, so
whatever comes from outside is checked before it reaches one.
"""
