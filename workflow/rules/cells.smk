# A cell is one model and its scores: treesvm/siblings, tradeoff/svm or auto.


rule train_shard:
    """Runs some of the validation folds, and trains some of the families."""
    input:
        data=cell_data,
        cache=cell_cache,
        choice=cell_choice,
    output:
        "<results>/{dataset}/{cell}/shards/{shard}-of-{shards}.shard",
    log:
        "<results>/logs/{dataset}/{cell}/shard-{shard}-of-{shards}.log",
    wildcard_constraints:
        cell=TRAINED_CELLS,
    conda:
        ENVIRONMENT
    threads: threads_by_size
    resources:
        mem_mb=growing(1000, 12),
        runtime=growing(10, 0.1),
    params:
        settings=cell_settings,
        code=cell_code("caching"),
    script:
        "../scripts/train_shard.py"


rule train:
    """Calls `fit`, which does whatever the cache leaves to do."""
    input:
        data=cell_data,
        cache=lambda wildcards: [*cell_cache(wildcards), *cell_shards(wildcards)],
        choice=cell_choice,
    output:
        model="<results>/{dataset}/{cell}/model.taxo",
        record="<results>/{dataset}/{cell}/training.json",
    log:
        "<results>/logs/{dataset}/{cell}/train.log",
    wildcard_constraints:
        cell=TRAINED_CELLS,
    conda:
        ENVIRONMENT
    threads: threads_by_size
    resources:
        mem_mb=growing(1000, 12),
        runtime=growing(10, 0.1),
    params:
        settings=cell_settings,
        code=cell_code("train"),
    script:
        "../scripts/train.py"


rule evaluate:
    input:
        data=cell_data,
        model="<results>/{dataset}/{cell}/model.taxo",
        record="<results>/{dataset}/{cell}/training.json",
    output:
        metrics="<results>/{dataset}/{cell}/metrics.json",
        predictions="<results>/{dataset}/{cell}/predictions.jsonl",
        categories="<results>/{dataset}/{cell}/categories.csv",
        answers="<results>/{dataset}/{cell}/answers",
    log:
        "<results>/logs/{dataset}/{cell}/evaluate.log",
    wildcard_constraints:
        cell=f"{TRAINED_CELLS}|{MIXED_CELLS}",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1500, 2),
        runtime=growing(10, 0.01),
    params:
        scored=scored,
        code=digest("taxotext.reproduction.jobs.evaluate"),
    script:
        "../scripts/evaluate.py"
