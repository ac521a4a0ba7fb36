"""Shares a run between devices, threads and processes."""
