# Benchmarks of later work. None has been run: each entry was tried only on a small made-up file in
# its layout. Put the files in <mirror>/<name>/ (docs/data.md), and then:
#     snakemake --configfile config/benchmarks.yaml
# A corpus whose files are absent is left out.

datasets: [wos, nyt, bgc, eurlex57k, eurlex-4k, wiki10-31k, amazoncat-13k, amazoncat-13k-text]

corpora:
  wos:
    format: table
    train: wos_train.json
    test: wos_test.json
    list_is: path  # a domain, then an area; some areas' names are under two domains

  nyt:
    format: table
    train: nyt_train.json
    test: nyt_test.json
    taxonomy: nyt.taxonomy
    list_is: labels

  bgc:
    format: bgc
    train: BlurbGenreCollection_EN_train.txt
    test: BlurbGenreCollection_EN_test.txt
    taxonomy: hierarchy.txt

  eurlex57k:
    format: table
    train: train.jsonl
    test: test.jsonl
    text: [header, recitals, main_body]
    label: eurovoc_concepts
    list_is: labels

  eurlex-4k: &bag-of-words
    format: lshtc
    train: eurlex_train.txt
    test: eurlex_test.txt
    list_is: labels
    drop_feature_zero: false  # features are numbered from 0
    features: {weighting: none}  # and their values are weights already
  wiki10-31k: {<<: *bag-of-words, train: train.txt, test: test.txt}
  amazoncat-13k: {<<: *bag-of-words, train: train.txt, test: test.txt}

  amazoncat-13k-text:
    format: table
    train: trn.json.gz
    test: tst.json.gz
    text: [title, content]
    label: target_ind
    list_is: labels
