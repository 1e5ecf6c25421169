from pathlib import Path

from taxotext.report.figures import draw
from taxotext.report.results import Results
from taxotext.studies.job import job

output, params = snakemake.output, snakemake.params
with job(snakemake):
    results = Results(params.config, list(params.config["corpora"]))
    draw(results, snakemake.wildcards.name, list(map(Path, output)))
