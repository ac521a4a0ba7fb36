"""The card table: in a browser, and in a terminal."""
