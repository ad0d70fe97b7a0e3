"""From tags to phrases, and from those to a request or an edit. No layer is chosen yet."""
