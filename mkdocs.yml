site_name: tritrain
site_description: Label a table from a few labeled rows, and know how far to trust the result.
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false }
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
nav:
  - Start here: index.md
  - Labeling a table:
      - The page: page.md
      - The labeling loop: labeling.md
      - How far to trust the answers: trust.md
      - Text: text.md
      - Tags: tags.md
      - Amounts: amounts.md
      - Pitfalls: pitfalls.md
  - Files:
      - Formats and limits: formats.md
      - Workbooks: workbooks.md
      - Columns and labels: columns.md
      - Outputs: outputs.md
      - Large tables: scale.md
      - The model file: model-file.md
      - The labels file: labels-file.md
  - Methods:
      - Using the estimators: estimators.md
      - Choosing a method: choosing.md
      - Trio: trio.md
      - TDDC and tri-training: tddc.md
      - The rest of the family: family.md
      - How the checks work: checks.md
      - Comparing methods: comparing.md
      - Coming from other libraries: other-libraries.md
  - Reference:
      - Validation: validation.md
      - API: api.md
      - Architecture: architecture.md
