"""The table in a terminal: playing, and stepping through a record."""
