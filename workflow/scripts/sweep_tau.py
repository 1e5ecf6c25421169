from pathlib import Path

from taxotext.reproduction.jobs.job import job
from taxotext.reproduction.jobs.tradeoff import BaseModels, sweep_tau

with job(snakemake):
    sweep_tau(BaseModels.of(snakemake), snakemake.params.taus, Path(snakemake.output[0]))
