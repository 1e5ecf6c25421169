from pathlib import Path

from taxotext.settings import Settings
from taxotext.studies.job import job
from taxotext.studies.train import train_shard

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    train_shard(
        Path(input.features),
        Path(input.task),
        Path(input.negatives),
        Settings.from_json(params.settings),
        int(snakemake.wildcards.shard) - 1,
        int(snakemake.wildcards.shards),
        Path(output[0]),
        snakemake.threads,
    )
