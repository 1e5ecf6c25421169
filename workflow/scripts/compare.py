from pathlib import Path

from taxotext.reproduction.jobs.compare import compare
from taxotext.reproduction.jobs.job import job

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    systems = {
        name: [Path(params.root, cell) for cell in cells] for name, cells in params.systems.items()
    }
    compare(systems, params.measures, params.n_seeds, **params.bootstrap, output=Path(output[0]))
