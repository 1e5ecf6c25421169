from pathlib import Path

from taxotext.evaluation.scores import PAPER_1_ZERO_DIVISION
from taxotext.reproduction.jobs.evaluate import evaluate
from taxotext.reproduction.jobs.job import job

input, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    files = map(Path, (input.data, input.model, input.record))
    outputs = {name: Path(path) for name, path in output.items()}
    cell = snakemake.wildcards.cell
    zero_division = (
        0 if cell == "auto" or cell.startswith(("tradeoff/", "compare/")) else PAPER_1_ZERO_DIVISION
    )
    evaluate(*files, params.scored, outputs, zero_division)
