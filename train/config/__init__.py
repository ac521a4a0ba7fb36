"""A run's config: read from a file and overrides, and checked against its algorithm and model."""
