# The tools are those in .venv, so they have the locked versions that CI runs.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^src/.*\.py$
        pass_filenames: false
      - id: lint-imports
        name: lint-imports
        entry: lint-imports
        language: system
        files: ^(src/.*\.py|\.importlinter)$
        pass_filenames: false
      - id: lock
        name: the lock fits pyproject.toml
        entry: bash .ci/lock
        language: system
        files: ^pyproject\.toml$
        pass_filenames: false
