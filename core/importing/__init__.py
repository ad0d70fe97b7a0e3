"""Files in: each is read, typed and placed, and becomes a ChangeSet to approve."""
