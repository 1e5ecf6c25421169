# Reproduce Fagni and Sebastiani (2010) and Babbar et al. (2012). See docs/workflow.md.

from snakemake.logging import logger
from snakemake.settings.enums import Quietness
from snakemake.utils import min_version

min_version("9.20")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/preprocess.smk"
include: "workflow/rules/hierarchy.smk"
include: "workflow/rules/cells.smk"
include: "workflow/rules/policies.smk"
include: "workflow/rules/tradeoff.smk"
include: "workflow/rules/compare.smk"
include: "workflow/rules/report.smk"


onstart:
    if Quietness.RULES in (workflow.output_settings.quiet or ()):  # as `make` runs it
        from taxotext.reproduction.progress import Progress

        logger.addFilter(Progress())


onerror:
    report_on_the_rest()


rule all:
    default_target: True
    input:
        statuses,
        all_tables,
        all_figures,
        "<results>/metrics.csv",
        "<results>/report.html",
        "<results>/summary.txt",


rule tables:
    input:
        statuses,
        all_tables,
        "<results>/metrics.csv",


rule figures:
    input:
        statuses,
        all_figures,


rule paper:
    input:
        whole_papers,
        "<results>/metrics.csv",
