"""Plots and HTML pages for results. Each part has a module here with `figures(result)`."""
