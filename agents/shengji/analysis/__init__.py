"""What the heuristic and the features both work out from a Shengji observation."""
