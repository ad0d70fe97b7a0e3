"""What is read from a message's own words, before the grammar sees it."""
