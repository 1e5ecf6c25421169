from taxotext.reproduction import prepared, store
from taxotext.reproduction.jobs import caching
from taxotext.reproduction.jobs.job import job, recipe_of

with job(snakemake):
    data, recipe = prepared.training_data(snakemake.input.data), recipe_of(snakemake)
    cache = store.read_cache(snakemake.input.cache)
    store.write(snakemake.output[0], caching.negatives(data, recipe, cache, snakemake.threads))
