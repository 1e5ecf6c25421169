"""Documents in and out: users' files, the research corpora, and their downloads."""
