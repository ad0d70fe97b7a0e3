"""Tools for documents."""

from .tool import Tool

FOR_MODELS: tuple[Tool, ...] = ()
FOR_BRAINS: tuple[Tool, ...] = ()
FOR_PEOPLE: tuple[Tool, ...] = ()
