from pathlib import Path

from taxotext.reproduction.jobs.job import job
from taxotext.reproduction.jobs.tradeoff import BaseModels, analyse

with job(snakemake):
    analyse(BaseModels.of(snakemake), *map(Path, snakemake.output))
