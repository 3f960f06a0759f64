"""Scores, studies and simulations as text, plots and HTML pages."""
