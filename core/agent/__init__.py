"""The loop that lets a brain call tools until it has an answer."""
