"""Agents that think at play time, in imagined worlds."""
