"""The default model. Start with `reference.py`, which says in plain NumPy what it computes."""
