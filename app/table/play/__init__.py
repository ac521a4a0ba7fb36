"""A game session: what may be chosen, the person among the agents, and the game in progress."""
