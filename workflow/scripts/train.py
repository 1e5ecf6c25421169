from pathlib import Path

from taxotext.reproduction import prepared, store
from taxotext.reproduction.jobs.job import job, recipe_of
from taxotext.reproduction.jobs.train import train

with job(snakemake):
    data, recipe = prepared.training_data(snakemake.input.data), recipe_of(snakemake)
    cache = store.read_cache(snakemake.input.cache)
    train(data, recipe, cache, *map(Path, snakemake.output), snakemake.threads)
