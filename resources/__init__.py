"""Data that ships with the product: the sample, vocabulary and trade tables."""

from pathlib import Path

FOLDER = Path(__file__).parent
