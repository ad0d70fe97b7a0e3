"""From a request to a tool's arguments, once for each layer that might be its subject."""
