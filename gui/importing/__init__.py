"""Bringing files in: the dialog that previews one, and the queue of those that wait."""
