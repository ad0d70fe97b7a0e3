"""Tags the words of a question with what they name in this project."""
