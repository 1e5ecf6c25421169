from pathlib import Path

from taxotext.settings import Settings
from taxotext.studies.job import job
from taxotext.studies.negatives import choose

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    settings = Settings.from_json(params.settings)
    choose(Path(input.features), Path(input.task), settings, Path(output[0]), snakemake.threads)
