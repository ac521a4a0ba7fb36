"""Agents against each other: comparisons, tournaments, skills and snapshots."""
