"""Deals as JSON: records, one seat's positions, data sets and replays."""
