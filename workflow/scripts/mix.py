from pathlib import Path

from taxotext.settings import Settings
from taxotext.studies.job import job
from taxotext.studies.tradeoff import Pure, mix

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    pure = Pure(
        Path(input.features), Path(input.task), input.models, input.records, snakemake.threads
    )
    mix(pure, Settings.from_json(params.settings), Path(output.model), Path(output.record))
