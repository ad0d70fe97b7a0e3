"""Finds the limits that a procedure sets, in its sentences and tables."""
