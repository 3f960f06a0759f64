"""Text handling that does not depend on any model."""
