"""Tools, and the one gate that every call of them passes."""
