"""What surrounds a model: its inputs, its critics, and the agent that plays by it."""
