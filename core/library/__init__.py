"""Documents and notes: splitting them into passages, and finding the one that answers."""
