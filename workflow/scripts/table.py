from pathlib import Path

from taxotext.report.results import Results
from taxotext.report.tables import make_table
from taxotext.studies.job import job

output, params = snakemake.output, snakemake.params
with job(snakemake):
    table = make_table(
        Results(params.config, list(params.config["corpora"])), snakemake.wildcards.name
    )
    for path in output:
        table.write(Path(path))
