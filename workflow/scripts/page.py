from pathlib import Path

from taxotext.report.reproduction import write_report
from taxotext.report.results import Results
from taxotext.studies.job import job

output, params = snakemake.output, snakemake.params
with job(snakemake):
    available = [name for name in params.config["datasets"] if name not in params.missing]
    write_report(Results(params.config, available), params.missing, Path(output[0]))
