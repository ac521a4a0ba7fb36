"""Fits a run to its machines: memory, devices, threads and processes."""
