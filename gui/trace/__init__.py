"""The agent's steps, as they happen."""
