from pathlib import Path

from taxotext.studies.hierarchy import build
from taxotext.studies.job import job

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    build(Path(input.features), Path(output.task), Path(output.outline), **params.options)
