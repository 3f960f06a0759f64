"""The models that the package trains and ships."""
