"""From results to figures: intervals, scores, ratings and learning curves."""
