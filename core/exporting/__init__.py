"""Layers and answers out, as files that other programs open."""
