# Snakemake reads this by itself.
rerun-incomplete: true  # a job that was killed is done again
scheduler: greedy  # jobs take seconds, and the default solver takes a noticeable part of one
