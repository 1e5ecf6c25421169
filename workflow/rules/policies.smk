# What paper 1 needs besides its grid of cells.


rule sweep_k:
    input:
        data="<results>/{dataset}/prepared/all-labels",
    output:
        scores="<results>/{dataset}/policies/sweep.json",
        answers="<results>/{dataset}/policies/sweep.answers",
    log:
        "<results>/logs/{dataset}/sweep-k.log",
    conda:
        ENVIRONMENT
    threads: threads_by_size
    resources:
        mem_mb=growing(1000, 60, documents_mb),
        runtime=growing(10, 1, documents_mb),
    params:
        settings=lambda wildcards: sweep_settings(wildcards).as_json(),
        sweep={key: config["policies"]["sweep"][key] for key in ("max_k", "folds", "seed")},
        scored=scored,
        code=lambda wildcards: digest(
            "taxotext.reproduction.jobs.sweep_k",
            *plan.modules_of(sweep_settings(wildcards)),
        ),
    script:
        "../scripts/sweep_k.py"


rule significance:
    input:
        answers=expand(
            "<results>/{{dataset}}/{cell}/answers", cell=plan.cells_of(config, "rejection")
        ),
        sweep="<results>/{dataset}/policies/sweep.answers",
    output:
        "<results>/{dataset}/policies/significance.json",
    log:
        "<results>/logs/{dataset}/significance.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000, 20),
        runtime=growing(10, 0.2),
    params:
        cells=plan.cells_of(config, "rejection"),
        learners=config["policies"]["learners"],
        bootstrap=config["policies"]["bootstrap"],
        code=digest("taxotext.reproduction.jobs.significance"),
    script:
        "../scripts/significance.py"
