"""A controller with finitely many states on a general machine: `nvm.learn(learner="tuned")`.

Its state is one more gated layer, and it has no other memory and no clock. So it cannot count its
way through the lengths that it was trained on, and what it does is exactly a program.
"""
