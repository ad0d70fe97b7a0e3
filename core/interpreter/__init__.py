"""The built-in brain: a semantic parser that accounts for every word, or declines."""
