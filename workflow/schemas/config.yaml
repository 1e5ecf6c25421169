# Closed: a key that is not here is refused. Parameters of learners and policies are checked
# against their own tables, by taxotext.reproduction.plan.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
properties:
  datasets: &names {type: array, items: {type: string}, minItems: 1, uniqueItems: true}
  pathvars: {type: object}  # Snakemake's own
  mirror: {type: string}
  offline: &switch {type: boolean}
  shards: &positive {type: integer, minimum: 1}
  encoder: {type: string, minLength: 1}
  fine_tune: {type: boolean}

  learners:
    type: object
    propertyNames: {pattern: '^(?!(auto|compare|outside|validation|seed-.*|tradeoff|policies|prepared|downloads)$)[A-Za-z0-9_-]+$'}
    additionalProperties: {type: object, required: [learner], properties: {learner: {type: string}}}

  policies:
    type: object
    additionalProperties: false
    properties:
      learners: *names
      policies: *names
      parameters: {type: object, additionalProperties: {type: object}}
      sweep:
        type: object
        additionalProperties: false
        properties:
          learner: {type: string}
          max_k: *positive
          folds: {type: integer, minimum: 2}
          seed: &seed {type: integer, minimum: 0}
      bootstrap: &bootstrap
        type: object
        additionalProperties: false
        properties: {resamples: *positive, seed: *seed}

  tradeoff:
    type: object
    additionalProperties: false
    properties:
      variants:
        <<: *names
        items: {type: string, pattern: '^(svm|svm-pruned|nb|liblinear|(liblinear-)?(nb-last-level|adaptive(-([0-9.]+|inf))+))$'}
      taus: {type: array, items: {type: number, minimum: 0}}
      svm: {type: object}
      bootstrap: *bootstrap

  compare:
    type: object
    additionalProperties: false
    properties:
      recipes:
        type: array
        minItems: 1
        items:
          type: [string, object]
          required: [learner]
          properties:
            name: {type: string}
            learner: {type: string}
            policy: {type: string}
            grid: {type: object, additionalProperties: {type: array, minItems: 1}}
      seeds: {<<: *names, items: *seed}
      validation: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      choose_by: {type: string}
      metrics: *names
      bootstrap: *bootstrap

  corpora:
    type: object
    propertyNames: {pattern: '^(?!(tables|figures|logs|benchmarks)$)[A-Za-z0-9_-]+$'}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [format]
      properties:
        format: {enum: [table, lshtc, bgc, lyrl2004, reuters21578, pydocs]}
        folder: {type: string}
        train: &one_or_more {type: [string, array], items: {type: string}}
        test: *one_or_more
        taxonomy: {type: string}
        pool: {type: string}
        qrels: {type: string}
        archive: {type: string}
        text: *one_or_more
        label: *one_or_more
        level_separator: {type: string}
        label_separator: {type: string}
        list_is: {enum: [path, labels]}
        encoding: {type: string}
        sheet: {type: string}
        weight: {type: string, minLength: 1}
        drop_feature_zero: *switch
        encoder: {type: string, minLength: 1}
        fine_tune: {type: boolean}
        first_label_only: *switch
        keep_unlabelled: *switch
        holdout: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
        seed: *seed
        folds: {type: integer, minimum: 2}
        outside: {type: object, propertyNames: {type: string}, additionalProperties: *one_or_more}
        expect:
          type: object
          additionalProperties: false
          properties: {train: *positive, test: *positive}
        studies:
          <<: *names
          items: {enum: [policies, tradeoff, auto, compare]}
        features:
          type: object
          additionalProperties: false
          properties:
            language: {type: [string, "null"]}
            digits: *switch
            weighting: {enum: [ltc, ltc-log2, none]}
        search: {enum: [from-data, threshold, best]}
        stop_leaves: *switch
        scored: {enum: [occurring, leaves]}
        shards: *positive
        downloads:
          type: object
          additionalProperties:
            type: object
            additionalProperties: false
            required: [urls]
            properties:
              urls: {type: array, items: {type: string}}
              sha256: {type: [string, object], additionalProperties: {type: string}}
              size: *positive
