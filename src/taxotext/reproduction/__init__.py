"""The workflow's side of the library.

The Snakefile reads `plan`, `sources` and `digest`, which import nothing heavy. `jobs` fill the
cache of `fit`, train and score, and hand each other the files of `store` and `prepared`.
"""
