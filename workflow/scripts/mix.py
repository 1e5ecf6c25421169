from pathlib import Path

from taxotext.reproduction import store
from taxotext.reproduction.jobs.job import job, recipe_of
from taxotext.reproduction.jobs.tradeoff import BaseModels
from taxotext.reproduction.jobs.train import train

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    cache, recipe, threads = store.read_cache(input.cache), recipe_of(snakemake), snakemake.threads
    base = BaseModels(Path(input.data), cache, recipe, input.models, input.records, threads)
    train(base.data, recipe, base.mixed(recipe.values["tau"]), *map(Path, output), threads)
