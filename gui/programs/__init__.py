"""Settings for other programs: their tools here, and this project there."""
