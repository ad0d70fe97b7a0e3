"""Messages that are not for the records: notes, documents, the round, formulas and figures."""
