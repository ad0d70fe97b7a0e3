"""Everything but widgets. docs/python.md lists the public names."""
