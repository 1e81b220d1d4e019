"""`sums` hands a term to `rational_sums`, `hypergeometric` or `telescoping`."""
