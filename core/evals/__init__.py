"""Scores a brain on questions whose answers are known."""
