"""Changing records by hand: forms, the morning round, table cells and the map."""
