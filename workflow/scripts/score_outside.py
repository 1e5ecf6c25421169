from pathlib import Path

from taxotext.reproduction.jobs.job import job
from taxotext.reproduction.jobs.outside import score_outside

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    outputs = {name: Path(path) for name, path in output.items()}
    score_outside(
        Path(input.predictions),
        params.spec,
        Path(input.status),
        Path(input.data),
        params.scored,
        outputs,
    )
