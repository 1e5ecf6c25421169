from pathlib import Path

from taxotext.reproduction.jobs.job import job
from taxotext.reproduction.jobs.significance import compare_policies

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    answers = dict(zip(params.cells, map(Path, input.answers), strict=True))
    compare_policies(
        answers,
        params.learners,
        Path(input.sweep),
        **params.bootstrap,
        output=Path(output[0]),
    )
