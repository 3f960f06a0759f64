"""Estimate from a study which procedure is best for a whole database."""
