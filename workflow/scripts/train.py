from pathlib import Path

from taxotext.settings import Settings
from taxotext.studies.job import job
from taxotext.studies.train import train

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    train(
        Path(input.features),
        Path(input.task),
        Path(input.negatives),
        list(map(Path, input.shards)),
        Settings.from_json(params.settings),
        Path(output.model),
        Path(output.record),
        snakemake.threads,
    )
