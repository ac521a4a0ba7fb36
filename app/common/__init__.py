"""What the commands share: options, output, the standard streams, reports and training."""
