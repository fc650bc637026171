"""Simulated annealing over states and rules, scored by episode reward."""
