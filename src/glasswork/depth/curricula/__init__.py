"""Sequences of tasks in one network: learning, forgetting and savings."""
