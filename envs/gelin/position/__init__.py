"""A Green Poker deal as one seat knows it, written down and read back."""
