rule download:
    """Finds or fetches the files of a corpus, and checks them."""
    output:
        "<results>/{dataset}/status.json",
    log:
        "<results>/logs/{dataset}/download.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        spec=lambda wildcards: plan.reading(config, wildcards.dataset),
        downloads=lambda wildcards: corpus(wildcards).get("downloads", {}),
        folders=local_folders,
        stamps=corpus_stamps,
    script:
        "../scripts/download.py"
