"""Networks on disk: weights files, a run's folder, and growing weights for `start_from`."""
