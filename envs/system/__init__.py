"""What the package asks of the operating system: files and threads."""
