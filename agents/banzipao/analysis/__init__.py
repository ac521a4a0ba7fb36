"""What the heuristic and the features both work out from a Banzipao observation."""
