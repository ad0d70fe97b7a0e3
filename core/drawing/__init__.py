"""Maps and charts, drawn on matplotlib figures into plain pixels."""
