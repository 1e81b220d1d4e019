- id: symbolic
  name: symbolic
  description: Check each step of the derivations in the changed documents.
  entry: symbolic check --allow-empty
  language: python
  files: (?i)\.(md|markdown|rmd|qmd|tex|ipynb)$
  require_serial: true # it uses every core by itself
