"""Follow-ups: questions that lean on the one before."""
