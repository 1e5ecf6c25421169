# What the cells of a corpus share. Each rule fills a part of the cache of `fit`.


rule preprocess:
    """The vocabulary, and the training set's vectors."""
    input:
        data="<results>/{dataset}/prepared/{labels}-labels",
    output:
        "<results>/{dataset}/prepared/{labels}-{features}.features",
    log:
        "<results>/logs/{dataset}/preprocess-{labels}-{features}.log",
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=growing(2000, 10, documents_mb),
        runtime=growing(10, 0.02, documents_mb),
    params:
        settings=feature_settings,
        code=digest("taxotext.reproduction.jobs.caching"),
    script:
        "../scripts/preprocess.py"


rule encode:
    """A pretrained encoder's vectors for the texts and the categories, unless it gains nothing."""
    input:
        data="<results>/{dataset}/prepared/all-labels",
    output:
        "<results>/{dataset}/prepared/{encoding}.embeddings",
    log:
        "<results>/logs/{dataset}/encode-{encoding}.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=encoding_resource(2000, 6000, 30),
        runtime=encoding_resource(10, 180, 1),
    params:
        settings=encoding_settings,
        stamp=encoder_stamp,
        code=digest("taxotext.reproduction.jobs.caching", *plan.modules_of(AUTO)),
    script:
        "../scripts/encode.py"


rule negatives:
    """A policy's negatives, for all of paper 1's learners."""
    input:
        data="<results>/{dataset}/prepared/all-labels",
        cache=["<results>/{dataset}/prepared/all-papers.features"],
    output:
        "<results>/{dataset}/prepared/{policy}.negatives",
    log:
        "<results>/logs/{dataset}/negatives-{policy}.log",
    conda:
        ENVIRONMENT
    threads: threads_by_size
    resources:
        mem_mb=growing(1000, 3),
        runtime=growing(10, 0.2),
    params:
        settings=lambda wildcards: policy_recipe(wildcards).as_json(),
        code=lambda wildcards: digest(
            "taxotext.reproduction.jobs.caching", POLICIES[policy_recipe(wildcards).policy].module
        ),
    script:
        "../scripts/negatives.py"
