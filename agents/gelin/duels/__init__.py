"""The model `duels`, which learns beliefs about the opponent's face-down cards."""
