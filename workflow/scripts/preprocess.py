from taxotext.reproduction import prepared, store
from taxotext.reproduction.jobs import caching
from taxotext.reproduction.jobs.job import job, recipe_of

with job(snakemake):
    data, recipe = prepared.training_data(snakemake.input.data), recipe_of(snakemake)
    store.write(snakemake.output[0], caching.features(data, recipe, snakemake.threads))
