rule hierarchy:
    """Reads a corpus, and places its labels in the taxonomy: all of them, or each row's first."""
    input:
        corpus_status,
    output:
        data=directory("<results>/{dataset}/prepared/{labels}-labels"),
        outline="<results>/{dataset}/prepared/{labels}-labels.json",
    log:
        "<results>/logs/{dataset}/hierarchy-{labels}.log",
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=growing(2000, 10, corpus_mb),
        runtime=growing(10, 0.02, corpus_mb),
    params:
        spec=lambda wildcards: plan.reading(config, **wildcards),
        code=digest("taxotext.reproduction.jobs.hierarchy"),
    script:
        "../scripts/hierarchy.py"
