"""Find where a text changes its language."""
