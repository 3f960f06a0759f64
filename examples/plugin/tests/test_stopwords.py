from polyglot_id.testing import BackendContract


class TestStopwords(BackendContract):
    backend = "stopwords"
