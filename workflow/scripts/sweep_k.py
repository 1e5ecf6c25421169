from pathlib import Path

from taxotext.settings import Settings
from taxotext.studies.job import job
from taxotext.studies.neighbours import sweep_k

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    sweep_k(
        Path(input.features),
        Path(input.task),
        Settings.from_json(params.settings),
        params.scored,
        **params.sweep,
        output=Path(output[0]),
        threads=snakemake.threads,
    )
