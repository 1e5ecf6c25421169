# Recipes and outside systems, side by side. A run, such as tickets/seed-1, is a data set of its
# own, which the other rules prepare, train and score.


rule choose:
    """Picks a grid's point from its scores on the validation split."""
    input:
        grid_scores,
    output:
        "<results>/{dataset}/{cell}/choice.json",
    log:
        "<results>/logs/{dataset}/{cell}/choose.log",
    wildcard_constraints:
        cell=r"compare/[\w-]+",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        grid=lambda wildcards: compared_entry(wildcards).grid,
        settings=grid_settings,
        measure=config["compare"]["choose_by"],
        code=digest("taxotext.reproduction.jobs.choose"),
    script:
        "../scripts/choose.py"


rule export_split:
    """A run's documents, for an outside system to train and predict on."""
    input:
        corpus_status,
    output:
        train="<results>/{dataset}/train.jsonl",
        test="<results>/{dataset}/test.jsonl",
    log:
        "<results>/logs/{dataset}/export-split.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000, 10, corpus_mb),
        runtime=growing(10, 0.02, corpus_mb),
    params:
        spec=lambda wildcards: plan.reading(config, wildcards.dataset),
        code=digest("taxotext.reproduction.jobs.outside"),
    script:
        "../scripts/export_split.py"


rule score_outside:
    input:
        status=corpus_status,
        predictions=outside_file,
        data="<results>/{dataset}/prepared/all-labels",
    output:
        metrics="<results>/{dataset}/outside/{system}/metrics.json",
        answers="<results>/{dataset}/outside/{system}/answers",
    log:
        "<results>/logs/{dataset}/outside/{system}/score.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000, 10, corpus_mb),
        runtime=growing(10, 0.02, corpus_mb),
    params:
        spec=lambda wildcards: plan.reading(config, wildcards.dataset),
        stamps=lambda wildcards: sources.stamps(outside_folder(wildcards)),
        scored=scored,
        code=digest("taxotext.reproduction.jobs.outside"),
    script:
        "../scripts/score_outside.py"


rule compare:
    input:
        compared_inputs,
    output:
        "<results>/{dataset}/compare/significance.json",
    log:
        "<results>/logs/{dataset}/compare.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1500, 20),
        runtime=growing(10, 0.5),
    params:
        root=lambda wildcards: str(ROOT),
        systems=lambda wildcards: comparison.cells_of(config, wildcards.dataset),
        measures=config["compare"]["metrics"],
        n_seeds=len(config["compare"]["seeds"]),
        bootstrap=config["compare"]["bootstrap"],
        code=digest("taxotext.reproduction.jobs.compare"),
    script:
        "../scripts/compare.py"


rule splits:
    input:
        lambda wildcards: [
            f"<results>/{run}/test.jsonl"
            for name in results().having("compare")
            for run in comparison.runs_of(config, name)
        ],
