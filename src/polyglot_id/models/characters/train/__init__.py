"""Train the character models. `polyglot_id.training.train` is the way in."""
