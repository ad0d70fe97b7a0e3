"""The conversation: questions, answers and the box to type in."""
