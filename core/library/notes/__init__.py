"""Notes: which messages ask for one, what may stand in one, and finding it again."""

from .finding import answering, by_relevance, on_feature, on_topic

__all__ = ["answering", "by_relevance", "on_feature", "on_topic"]
