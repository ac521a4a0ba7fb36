"""All that exists only to read what earlier releases stored: weights, configs and runs."""
