"""Turns a game's `CardLayout` into plain facts about each place and each legal action."""
