"""The built-in brain: a semantic parser that accounts for every word, or declines.

`brain` holds the turn, and first offers a message to the `errands`. `parser` takes any other
through `wording`, the lexicon, `grammar`, `following` and `composing`, in that order.
"""
