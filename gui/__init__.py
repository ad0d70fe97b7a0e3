"""The window. Nothing here loads Qt until the window is asked for."""
