"""Reads each kind of document into blocks: headings, paragraphs, list items and rows."""
