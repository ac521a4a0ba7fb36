"""Networks on disk: weights files, a run's folder, and fitting old weights to new networks."""
