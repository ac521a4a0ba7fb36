"""What surrounds a model: its base class and inputs, its critics, and the agent that plays it."""
