from pathlib import Path

from taxotext.studies.job import job
from taxotext.studies.tradeoff import Pure, analyse

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    pure = Pure(
        Path(input.features), Path(input.task), input.models, input.records, snakemake.threads
    )
    analyse(pure, Path(input.features), params.taus, Path(output[0]), snakemake.threads)
