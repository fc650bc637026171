"""Learning to turn a row's columns into one text, in the manner of FlashFill.

The search runs in four stages, each with its own modules:

1. `regions` cuts the columns into substrings, with the steps in `cuts`.
2. `edits`, `numbers`, `dates` and `mixtures` make of those the pieces that occur in the outputs.
   `arithmetic` enumerates expressions over the `quantities`, and `constants` solves for the rest.
3. `concatenation` finds the cheapest way to spell the outputs with pieces and literals, and
   `search` splits the examples by `conditions` where that is cheaper still.
4. `ranking` weighs close rivals on rows that have no output yet.

`steps` holds what the stages pass on, and `tidying` makes a result read well.
"""
