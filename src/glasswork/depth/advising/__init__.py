"""Advice on how to start a network, found by trying rates and gains."""
