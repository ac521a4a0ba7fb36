"""A run from start to end: its loop, folder, checkpoints, logs and stages."""
