"""What every game shares: its declaration, and the tables, batches and views that play it."""
