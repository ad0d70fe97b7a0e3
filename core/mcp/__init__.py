"""A project's tools, resources and prompts, served to other programs over MCP."""
