"""From documents to vectors: `scanner` finds words, `analyzer` terms, `featurizer` weights."""
