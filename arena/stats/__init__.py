"""Turns results into figures and words: intervals, scores, ratings and learning curves."""
