"""`paizhuo serve`: an agent as a bot, on the standard streams or over HTTP."""
