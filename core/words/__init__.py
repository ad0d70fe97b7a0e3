"""Units, numbers and dates, and what a column's name means."""
