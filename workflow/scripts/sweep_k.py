from pathlib import Path

from taxotext.reproduction.jobs.job import job, recipe_of
from taxotext.reproduction.jobs.sweep_k import sweep_k

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    sweep_k(
        Path(input.data),
        recipe_of(snakemake),
        params.scored,
        **params.sweep,
        output=Path(output.scores),
        answers=Path(output.answers),
        threads=snakemake.threads,
    )
