# Paper 2. The rule `train` makes the SVM and naive Bayes models, and these rules mix them.


rule mix:
    input:
        unpack(base_models),
    output:
        model="<results>/{dataset}/{cell}/model.taxo",
        record="<results>/{dataset}/{cell}/training.json",
    log:
        "<results>/logs/{dataset}/{cell}/mix.log",
    wildcard_constraints:
        cell=MIXED_CELLS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000, 2),
        runtime=growing(10, 0.01),
    params:
        settings=cell_settings,
        code=digest("taxotext.reproduction.jobs.tradeoff"),
    script:
        "../scripts/mix.py"


rule sweep_tau:
    input:
        unpack(base_models),
    output:
        "<results>/{dataset}/tradeoff/sweep-{solver}.json",
    log:
        "<results>/logs/{dataset}/sweep-tau-{solver}.log",
    wildcard_constraints:
        solver="|".join(plan.SOLVERS),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000, 3),
        runtime=growing(10, 0.01),
    params:
        settings=lambda wildcards: adaptive(wildcards).recipe.as_json(),
        taus=config["tradeoff"]["taus"],
        code=digest("taxotext.reproduction.jobs.tradeoff"),
    script:
        "../scripts/sweep_tau.py"


rule analyse_tradeoff:
    input:
        unpack(base_models),
    output:
        analysis="<results>/{dataset}/tradeoff/analysis.json",
        levels="<results>/{dataset}/tradeoff/levels.answers",
    log:
        "<results>/logs/{dataset}/analyse-tradeoff.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000, 3),
        runtime=growing(10, 0.01),
    params:
        settings=lambda wildcards: adaptive(wildcards).recipe.as_json(),
        code=digest("taxotext.reproduction.jobs.tradeoff"),
    script:
        "../scripts/analyse_tradeoff.py"


rule tradeoff_significance:
    input:
        answers=expand(
            "<results>/{{dataset}}/{cell}/answers", cell=plan.cells_of(config, "tradeoff")
        ),
        levels="<results>/{dataset}/tradeoff/levels.answers",
    output:
        "<results>/{dataset}/tradeoff/significance.json",
    log:
        "<results>/logs/{dataset}/tradeoff-significance.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000, 20),
        runtime=growing(10, 0.2),
    params:
        cells=plan.cells_of(config, "tradeoff"),
        bootstrap=config["tradeoff"]["bootstrap"],
        code=digest("taxotext.reproduction.jobs.significance"),
    script:
        "../scripts/tradeoff_significance.py"
