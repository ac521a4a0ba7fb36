"""What all agents rest on: their names, chance, rules and checks."""
