from hub_stand_in import hub  # noqa: F401
from training_fixtures import interrupt, pairs, table, train_tiny, trained  # noqa: F401
