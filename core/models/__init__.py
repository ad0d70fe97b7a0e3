"""Language models as brains: providers, keys, guards and the local server."""
