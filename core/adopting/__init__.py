"""Other programs' tools, over MCP: shown before they are trusted, and held to what was shown."""
