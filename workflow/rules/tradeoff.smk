# Paper 2. The rule `train` makes the SVM and naive Bayes models, and these rules mix them.


BASE_MODELS = {
    "models": expand("results/{{dataset}}/tradeoff/{name}/model.taxo", name=["svm", "nb"]),
    "records": expand("results/{{dataset}}/tradeoff/{name}/training.json", name=["svm", "nb"]),
}


rule mix:
    input:
        unpack(tradeoff_files),
        **BASE_MODELS,
    output:
        model="results/{dataset}/{cell}/model.taxo",
        record="results/{dataset}/{cell}/training.json",
    log:
        "results/logs/{dataset}/{cell}/mix.log",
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


rule analyse_tradeoff:
    input:
        unpack(tradeoff_files),
        **BASE_MODELS,
        answers=expand("results/{{dataset}}/{cell}/answers", cell=plan.cells_of(config, "tradeoff")),
    output:
        "results/{dataset}/tradeoff/analysis.json",
    log:
        "results/logs/{dataset}/analyse-tradeoff.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000, 3),
        runtime=growing(10, 0.01),
    params:
        settings=lambda wildcards: adaptive(wildcards).recipe.as_json(),
        taus=config["tradeoff"]["taus"],
        cells=plan.cells_of(config, "tradeoff"),
        bootstrap=config["tradeoff"]["bootstrap"],
        code=digest("taxotext.reproduction.jobs.tradeoff"),
    script:
        "../scripts/analyse_tradeoff.py"
