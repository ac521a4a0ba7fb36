"""What lets a user's own function, object or `Agent` sit at a table."""
