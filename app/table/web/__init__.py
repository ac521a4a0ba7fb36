"""The table in a browser: the server, its routes, the JSON that they send, and the page."""
