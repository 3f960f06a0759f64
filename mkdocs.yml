site_name: polyglot_id
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
theme:
  name: readthedocs
  highlightjs: false
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            filters: ["!^_", "!^test_", "^__init__$"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
nav:
  - index.md
  - Detecting:
      - api.md
      - command-line.md
      - confidence.md
      - what-is-read.md
      - migrating.md
      - recipes.md
  - Large data:
      - files.md
      - web-corpora.md
      - dataframes-and-clusters.md
      - records.md
  - Other models:
      - choosing-a-backend.md
      - evaluation.md
      - extending.md
      - training.md
      - writing-a-backend.md
  - Measurements:
      - model-card.md
      - languages.md
      - benchmarks.md
      - paper-openalex.md
      - paper-character-models.md
  - Reference:
      - reference.md
      - architecture.md
