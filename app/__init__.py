"""What a person touches: the `paizhuo` command and the card table."""
