from pathlib import Path

from taxotext.reproduction import store
from taxotext.reproduction.jobs.job import job, recipe_of
from taxotext.reproduction.jobs.tradeoff import BaseModels, analyse

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    cache, recipe, threads = store.read_cache(input.cache), recipe_of(snakemake), snakemake.threads
    base = BaseModels(Path(input.data), cache, recipe, input.models, input.records, threads)
    answers = dict(zip(params.cells, map(Path, input.answers), strict=True))
    analyse(base, params.taus, answers, **params.bootstrap, output=Path(output[0]))
