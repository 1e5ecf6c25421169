from pathlib import Path

from taxotext.reproduction.jobs.hierarchy import build
from taxotext.reproduction.jobs.job import job

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    build(params.spec, Path(input[0]), Path(output.data), Path(output.outline), snakemake.threads)
