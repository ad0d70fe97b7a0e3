"""One kind of question, `Query`, and the engine that answers it."""
