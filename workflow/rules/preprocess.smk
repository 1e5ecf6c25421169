rule preprocess:
    """The vocabulary, the training and test vectors, and the labels as they were written."""
    input:
        "results/{dataset}/status.json",
    output:
        directory("results/{dataset}/prepared/{features}-features"),
    log:
        "results/logs/{dataset}/preprocess-{features}.log",
    conda:
        ENVIRONMENT
    threads: 2
    params:
        spec=lambda wildcards: plan.reading(config, wildcards.dataset),
        features=lambda wildcards: plan.feature_settings(config, **wildcards),
        code=digest("taxotext.studies.preprocess"),
    script:
        "../scripts/preprocess.py"
