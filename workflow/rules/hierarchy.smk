rule hierarchy:
    """The graph that classifiers sit on, each node's positives, and the test set's truth."""
    input:
        features=view_features,
    output:
        task="results/{dataset}/prepared/{view}.task",
        outline="results/{dataset}/prepared/{view}.json",
    log:
        "results/logs/{dataset}/hierarchy-{view}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000, 0.5),
        runtime=growing(10, 0),
    params:
        options=lambda wildcards: plan.task_settings(config, **wildcards),
        code=digest("taxotext.studies.hierarchy"),
    script:
        "../scripts/hierarchy.py"
