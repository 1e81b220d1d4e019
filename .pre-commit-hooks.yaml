- id: symbolic
  name: symbolic
  description: Check each step of the derivations in the changed documents.
  entry: symbolic check --allow-empty
  language: python
  files: (?i)\.(md|markdown|mdx|rmd|qmd|tex|rnw|ipynb)$
  require_serial: true # it uses every core by itself
