"""A Banzipao deal as one seat knows it, written down and read back."""
