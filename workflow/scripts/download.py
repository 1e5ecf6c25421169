from pathlib import Path

from taxotext.studies.job import job
from taxotext.studies.obtain import obtain

output, params = snakemake.output, snakemake.params
with job(snakemake):
    # Not a param: going offline should not rerun what has been downloaded.
    offline = snakemake.config["offline"]
    obtain(params.spec, params.downloads, params.folders, offline, Path(output[0]))
