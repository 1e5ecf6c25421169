from pathlib import Path

from taxotext.reproduction.jobs.job import job
from taxotext.reproduction.report.frame import write_metrics

with job(snakemake):
    write_metrics(snakemake.params.files, Path(snakemake.output[0]))
