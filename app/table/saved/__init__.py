"""The games in the person's data folder, and the averages over them."""
