from pathlib import Path

from taxotext.files import write_text
from taxotext.reproduction.jobs.job import job
from taxotext.reproduction.report.page import write_report
from taxotext.reproduction.report.results import Results

output, params = snakemake.output, snakemake.params
with job(snakemake):
    available = [name for name in params.config["datasets"] if name not in params.missing]
    results = Results(params.config, available, Path(params.root))
    write_text(Path(output[1]), write_report(results, params.missing, params.commit))
