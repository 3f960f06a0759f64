site_name: polyglot_id
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
theme:
  name: readthedocs
  highlightjs: false
nav:
  - index.md
  - api.md
  - command-line.md
  - confidence.md
  - choosing-a-backend.md
  - writing-a-backend.md
  - migrating.md
  - files.md
  - dataframes-and-clusters.md
  - records.md
  - training.md
  - evaluation.md
  - model-card.md
  - languages.md
  - benchmarks.md
  - architecture.md
