"""What seats a user's own function, `Player`, model or `Agent`: wrappers, copies, fingerprints."""
