"""Bots in any language: the protocol, and the agent that runs a program which speaks it."""
