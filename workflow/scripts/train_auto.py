from pathlib import Path

from taxotext.settings import Settings
from taxotext.studies.job import job
from taxotext.studies.train import train_auto

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    train_auto(
        Path(input.features),
        Path(input.task),
        Settings.from_json(params.settings),
        Path(output.model),
        Path(output.record),
        snakemake.threads,
    )
