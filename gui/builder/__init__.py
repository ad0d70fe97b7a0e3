"""“Build a question”: a sentence of drop-downs that can say any Query."""
