from pathlib import Path

from taxotext.reproduction.jobs.job import job
from taxotext.reproduction.report.results import Results
from taxotext.reproduction.report.tables import make_table

output, params = snakemake.output, snakemake.params
with job(snakemake):
    results = Results(params.config, list(params.config["corpora"]), Path(params.root))
    table = make_table(results, snakemake.wildcards.name)
    for path in output:
        table.write(Path(path))
