from pathlib import Path

from taxotext.reproduction.jobs.job import job
from taxotext.reproduction.report.figures import draw
from taxotext.reproduction.report.results import COMPARISON, Results

output, params = snakemake.output, snakemake.params
with job(snakemake):
    results = Results(params.config, list(params.config["corpora"]), Path(params.root))
    name, paths = snakemake.wildcards.name, list(map(Path, output))
    if name == COMPARISON:
        from taxotext.reproduction.report.comparison import draw_comparison  # loads pandas

        draw_comparison(results, paths)
    else:
        draw(results, name, paths)
