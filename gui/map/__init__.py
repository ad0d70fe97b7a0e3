"""The map, and the card of what is picked on it."""
