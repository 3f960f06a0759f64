from training_fixtures import interrupt, pairs, train_tiny, trained  # noqa: F401
