"""Answers on paper and in a phone message."""
