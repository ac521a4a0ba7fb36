"""What is read off a Shengji row: observations, histories, worlds and statistics."""
