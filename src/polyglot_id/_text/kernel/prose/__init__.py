"""Set aside what is not prose, and repair what is. Each step keeps the offsets of a text."""
