name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: envs/requirements.txt
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends texlive-latex-base
      # The corpora are not here. Under CI=true, the tests that need them would fail.
      - run: CI=false make test test-transformers
