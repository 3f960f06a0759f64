"""The fast form of `reference.py`. Only a build imports it."""
