# Stand-ins for the papers' larger data sets, and sets of short texts:
#     snakemake --configfile config/samples.yaml
# They have no download address, so they must be in the mirror. docs/data.md describes them.

datasets:
  - reuters21578
  - rcv1
  - dmoz2011
  - rcv1-sample
  - lshtc1-descriptions
  - lshtc1-pages
  - uscode
  - pydocs
  - banking77
  - clinc150
  - hwu64
  - naics2022
  - onet-soc

corpora:
  rcv1-sample:
    format: lyrl2004
    train: tokens_train.dat.gz
    test: tokens_test.dat.gz
    qrels: topics.qrels.gz
    taxonomy: rcv1.topics.hier.orig
    expect: {train: 14380, test: 13315}
    studies: [policies, auto]
    features: {weighting: ltc-log2}
    keep_unlabelled: true
    stop_leaves: false
    encoder: none  # its texts are bags of stems
    scored: leaves

  lshtc1-descriptions:
    format: lshtc
    train: train.txt.gz
    test: test.txt.gz
    taxonomy: cat_hier.txt
    studies: [tradeoff, auto]

  lshtc1-pages:
    format: lshtc
    train: train.txt.gz
    test: test.txt.gz
    taxonomy: cat_hier.txt
    studies: [tradeoff, auto]

  uscode:
    format: table
    train: train.jsonl.gz
    test: test.jsonl.gz
    studies: [tradeoff, auto]
    features: {language: porter, digits: false}

  banking77: &banking77
    format: table
    train: train.csv.gz
    test: test.csv.gz
    studies: [auto]
  banking77-5: {<<: *banking77, folder: banking77, train: train-5.csv.gz}
  banking77-10: {<<: *banking77, folder: banking77, train: train-10.csv.gz}

  clinc150: &clinc150
    format: table
    train: train.csv.gz
    test: test.csv.gz
    studies: [auto]
  clinc150-5: {<<: *clinc150, folder: clinc150, train: train-5.csv.gz}
  clinc150-10: {<<: *clinc150, folder: clinc150, train: train-10.csv.gz}

  hwu64: &hwu64
    format: table
    train: train.csv.gz
    test: test.csv.gz
    studies: [auto]
  hwu64-5: {<<: *hwu64, folder: hwu64, train: train-5.csv.gz}
  hwu64-10: {<<: *hwu64, folder: hwu64, train: train-10.csv.gz}

  naics2022: &naics2022
    format: table
    train: train.csv.gz
    test: test.csv.gz
    taxonomy: taxonomy.csv.gz
    studies: [auto]
  naics2022-1000: {<<: *naics2022, folder: naics2022, train: train-1000.csv.gz}

  onet-soc:
    format: table
    train: train.csv.gz
    test: test.csv.gz
    studies: [auto]

  massive-en: &massive
    format: table
    train: train.csv.gz
    test: test.csv.gz
    studies: [auto]
  massive-de: *massive
  massive-ru: *massive
  massive-ja: *massive
  massive-ar: *massive
  massive-en-5: {<<: *massive, folder: massive-en, train: train-5.csv.gz}
  massive-de-5: {<<: *massive, folder: massive-de, train: train-5.csv.gz}
  massive-ru-5: {<<: *massive, folder: massive-ru, train: train-5.csv.gz}
  massive-ja-5: {<<: *massive, folder: massive-ja, train: train-5.csv.gz}
  massive-ar-5: {<<: *massive, folder: massive-ar, train: train-5.csv.gz}

  melo-de: &melo
    format: table
    train: train.csv.gz
    test: test.csv.gz
    studies: [auto]
  melo-es: *melo
