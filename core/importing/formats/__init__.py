"""One reader for each kind of file. None follows a path or an address that a file holds."""
