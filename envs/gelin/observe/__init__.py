"""What is read off a Green Poker row: observations, histories, worlds and statistics."""
