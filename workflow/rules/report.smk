# Tables, figures and the page. They read stored scores only.


rule metrics:
    input:
        lambda wildcards: below_results(results().metrics_files()),
    output:
        "<results>/metrics.csv",
    log:
        "<results>/logs/metrics.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        files=lambda wildcards: results().metrics_files(),
        code=digest("taxotext.reproduction.report.frame"),
    script:
        "../scripts/metrics.py"


rule table:
    input:
        exhibit_inputs,
    output:
        report("<results>/tables/{name}.csv", caption="../report/table.rst", category="Tables"),
        "<results>/tables/{name}.md",
        "<results>/tables/{name}.tex",
    log:
        "<results>/logs/tables/{name}.log",
    wildcard_constraints:
        name="|".join(TABLES),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        root=lambda wildcards: str(ROOT),
        config=lambda wildcards: results().settings(wildcards.name),
        code=digest("taxotext.reproduction.report.tables"),
    script:
        "../scripts/table.py"


rule figure:
    input:
        exhibit_inputs,
    output:
        report("<results>/figures/{name}.png", caption="../report/figure.rst", category="Figures"),
        "<results>/figures/{name}.pdf",
    log:
        "<results>/logs/figures/{name}.log",
    wildcard_constraints:
        name="|".join(FIGURES),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        root=lambda wildcards: str(ROOT),
        config=lambda wildcards: results().settings(wildcards.name),
        caption=lambda wildcards: caption(results(), wildcards.name),
        code=digest("taxotext.reproduction.report.comparison"),
    script:
        "../scripts/figure.py"


rule page:
    input:
        report_inputs,
        all_figures,
    output:
        report("<results>/report.html", caption="../report/page.rst", category="Report"),
        "<results>/summary.txt",
    log:
        "<results>/logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        root=lambda wildcards: str(ROOT),
        commit=lambda wildcards: commit(),
        config=lambda wildcards: config,
        missing=lambda wildcards: missing(config["datasets"]),
        code=digest("taxotext.reproduction.report.page"),
    script:
        "../scripts/page.py"
