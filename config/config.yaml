# config/README.md explains every key.

datasets: [reuters21578, rcv1, dmoz2011, pydocs]
mirror: ../shared/corpora
offline: false
shards: 1
encoder: auto  # the pinned all-MiniLM-L6-v2, where validation shows a gain
fine_tune: false  # true needs the extra `transformers`

learners:
  treeboost: {learner: boost, rounds: 1000}
  treesvm: {learner: svm, loss: hinge, prune: 0}
  treenb: {learner: nb, variant: as-published}
  treenb-no-rejection: {learner: nb, variant: no-rejection}
  treenb-as-described: {learner: nb, variant: as-described}
  treesvm-liblinear: {learner: liblinear, loss: hinge, prune: 0}

# Paper 1: Fagni and Sebastiani (2010).
policies:
  learners: [treeboost, treesvm, treenb]
  policies: [all, siblings, best-global, best-local]
  sweep: {learner: treesvm, max_k: 20, folds: 5, seed: 0}
  bootstrap: {resamples: 5000, seed: 0}

# Paper 2: Babbar et al. (2012).
tradeoff:
  variants:
    # The paper's five rows, with LIBLINEAR's primal. Small corpora need tau 10 to mix at all.
    - liblinear
    - liblinear-adaptive-60
    - liblinear-adaptive-30
    - liblinear-adaptive-10
    - liblinear-nb-last-level
    - nb
    # The same with our own SVM.
    - svm
    - adaptive-60
    - adaptive-30
    - adaptive-10
    - nb-last-level
    - svm-pruned
  taus: [1, 2, 5, 10, 20, 30, 45, 60, 90]
  svm: {C: 1}
  bootstrap: {resamples: 1000, seed: 0}

# For corpora whose `studies` list `compare`. docs/comparing.md walks through it.
compare:
  recipes: [auto, svm, flat]
  seeds: [0, 1, 2]
  validation: 0.2
  choose_by: micro_f1
  metrics: [accuracy, micro_f1, macro_f1, hierarchical_f1]
  bootstrap: {resamples: 5000, seed: 0}

corpora:
  reuters21578:
    format: reuters21578
    archive: reuters21578.tar.gz
    expect: {train: 7770, test: 3299}
    studies: [policies, auto]
    features: {language: porter, digits: false, weighting: ltc-log2}
    keep_unlabelled: true
    scored: leaves
    downloads:
      # Its content is checked, whichever way it was packed.
      reuters21578.tar.gz:
        urls:
          - https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz
          - https://archive.ics.uci.edu/ml/machine-learning-databases/reuters21578-mld/reuters21578.tar.gz
          - http://www.daviddlewis.com/resources/testcollections/reuters21578/reuters21578.tar.gz

  rcv1:
    format: lyrl2004
    train: lyrl2004_tokens_train.dat.gz
    test:
      - lyrl2004_tokens_test_pt0.dat.gz
      - lyrl2004_tokens_test_pt1.dat.gz
      - lyrl2004_tokens_test_pt2.dat.gz
      - lyrl2004_tokens_test_pt3.dat.gz
    qrels: rcv1-v2.topics.qrels.gz
    taxonomy: rcv1.topics.hier.orig
    expect: {train: 23149, test: 781265}
    studies: [policies, auto]
    features: {weighting: ltc-log2}  # the files are already stopped and stemmed
    keep_unlabelled: true
    stop_leaves: false
    encoder: none  # its texts are bags of stems
    scored: leaves
    downloads:
      lyrl2004_tokens_train.dat.gz:
        size: 5108963
        urls:
          - http://www.ai.mit.edu/projects/jmlr/papers/volume5/lewis04a/a12-token-files/lyrl2004_tokens_train.dat.gz
          - http://jmlr.csail.mit.edu/papers/volume5/lewis04a/a12-token-files/lyrl2004_tokens_train.dat.gz
      lyrl2004_tokens_test_pt0.dat.gz:
        size: 44734992
        urls:
          - http://www.ai.mit.edu/projects/jmlr/papers/volume5/lewis04a/a12-token-files/lyrl2004_tokens_test_pt0.dat.gz
          - http://jmlr.csail.mit.edu/papers/volume5/lewis04a/a12-token-files/lyrl2004_tokens_test_pt0.dat.gz
      lyrl2004_tokens_test_pt1.dat.gz:
        size: 45595102
        urls:
          - http://www.ai.mit.edu/projects/jmlr/papers/volume5/lewis04a/a12-token-files/lyrl2004_tokens_test_pt1.dat.gz
          - http://jmlr.csail.mit.edu/papers/volume5/lewis04a/a12-token-files/lyrl2004_tokens_test_pt1.dat.gz
      lyrl2004_tokens_test_pt2.dat.gz:
        size: 44507510
        urls:
          - http://www.ai.mit.edu/projects/jmlr/papers/volume5/lewis04a/a12-token-files/lyrl2004_tokens_test_pt2.dat.gz
          - http://jmlr.csail.mit.edu/papers/volume5/lewis04a/a12-token-files/lyrl2004_tokens_test_pt2.dat.gz
      lyrl2004_tokens_test_pt3.dat.gz:
        size: 42052117
        urls:
          - http://www.ai.mit.edu/projects/jmlr/papers/volume5/lewis04a/a12-token-files/lyrl2004_tokens_test_pt3.dat.gz
          - http://jmlr.csail.mit.edu/papers/volume5/lewis04a/a12-token-files/lyrl2004_tokens_test_pt3.dat.gz
      rcv1-v2.topics.qrels.gz:
        sha256:
          https://ndownloader.figshare.com/files/5976048: 2a98e5e5d8b770bded93afc8930d88299474317fe14181aee1466cc754d0d1c1
        urls:
          - https://ndownloader.figshare.com/files/5976048
          - http://www.ai.mit.edu/projects/jmlr/papers/volume5/lewis04a/a08-topic-qrels/rcv1-v2.topics.qrels.gz
          - http://jmlr.csail.mit.edu/papers/volume5/lewis04a/a08-topic-qrels/rcv1-v2.topics.qrels.gz
      rcv1.topics.hier.orig:
        urls:
          - http://www.ai.mit.edu/projects/jmlr/papers/volume5/lewis04a/a02-orig-topics-hierarchy/rcv1.topics.hier.orig
          - http://jmlr.csail.mit.edu/papers/volume5/lewis04a/a02-orig-topics-hierarchy/rcv1.topics.hier.orig

  dmoz2011:
    format: lshtc
    archive: DMOZ.zip
    train: train.txt
    taxonomy: "*hier*"  # the member's name is unconfirmed
    first_label_only: true
    holdout: 0.1  # the challenge never published its test labels
    studies: [tradeoff, auto]
    downloads:
      DMOZ.zip:
        urls:
          - http://lshtc.iit.demokritos.gr/files/second/datasets/DMOZ.zip

  pydocs:
    format: pydocs
    holdout: 0.25
    studies: [policies, tradeoff, auto]
    features: {language: porter, digits: false}
