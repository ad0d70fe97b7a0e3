"""Questions to click, made from whatever the project holds."""
