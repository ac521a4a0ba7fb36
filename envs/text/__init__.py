"""Text that all games share: typed cards, a scene in words, a prompt, and the catalogues."""
