"""Green Poker as numbers: observations, hidden state, histories, worlds and statistics."""
