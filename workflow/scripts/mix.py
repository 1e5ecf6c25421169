from pathlib import Path

from taxotext.reproduction.jobs.job import job
from taxotext.reproduction.jobs.tradeoff import BaseModels
from taxotext.reproduction.jobs.train import train

with job(snakemake):
    base, outputs = BaseModels.of(snakemake), map(Path, snakemake.output)
    train(
        base.data, base.recipe, base.mixed(base.recipe.values["tau"]), *outputs, snakemake.threads
    )
