from labelling_fixtures import label, sentences  # noqa: F401
