"""What all agents rest on: names, chance, rules, checks, and the ways to combine and ask them."""
