"""What the package asks of the operating system: files, locks, threads and processes."""
