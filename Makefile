# `make` reproduces the papers, `make test` checks the code, and `make bench` times it.

VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
# PECOS and fastText have no builds for newer ones.
PEERS_VERSION := 3.11
CORES ?= 8
BIN := .venv/bin
INSTALLED := .venv/installed
PEERS := .venv-peers
TEXT_PEERS := .venv-text-peers
# With the extra `transformers`, which is 7 GB and holds the tokenizers back.
EXTRA := .venv-transformers

.PHONY: all install test test-bounds test-slurm test-transformers test-wheel lint bench pins

all: $(INSTALLED)
	$(BIN)/snakemake --cores $(CORES) --quiet rules
	@cat results/summary.txt

install: $(INSTALLED)

# $(call environment,FOLDER,INTERPRETER,VERSION) makes an empty environment. Where the machine lacks
# that interpreter, uv gets it.
define environment
	$(2) -m venv --clear $(1) 2>/dev/null || { \
		python3 -m venv .venv-uv && .venv-uv/bin/python -m pip install --quiet uv && \
		.venv-uv/bin/uv venv --clear --seed --python $(3) $(1); }
endef

.venv/python-$(VERSION):
	$(call environment,.venv,$(PYTHON),$(VERSION))
	touch $@

$(INSTALLED): .venv/python-$(VERSION) envs/requirements.txt pyproject.toml
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m taxotext.encoders
	$(BIN)/python -m taxotext.warm_up
	touch $@

test: lint
	TAXOTEXT_OFFLINE=1 $(BIN)/pytest --numprocesses auto --dist loadgroup
	$(MAKE) test-bounds

# The kernels again with every index checked: unoptimised, to compile sooner, and cached apart.
test-bounds: $(INSTALLED)
	TAXOTEXT_OFFLINE=1 NUMBA_BOUNDSCHECK=1 NUMBA_OPT=0 NUMBA_CACHE_DIR=.venv/checked-kernels \
		$(BIN)/pytest -W "ignore:Cannot cache compiled" \
		-k "not reuters and not porters and not threads_do_not and not real_texts and not german" \
		tests/model/test_spelling.py tests/model/test_parts.py \
		tests/model/test_file.py tests/model/test_search.py tests/io/test_lshtc.py \
		tests/library/test_features.py tests/library/test_learners.py tests/library/test_policies.py

test-transformers: $(EXTRA)/installed
	TAXOTEXT_OFFLINE=1 $(EXTRA)/bin/pytest tests/pytorch

$(EXTRA)/installed: envs/transformers.txt pyproject.toml
	$(call environment,$(EXTRA),$(PYTHON),$(VERSION))
	$(EXTRA)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --requirement $<
	$(EXTRA)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation --editable .
	touch $@

# The wheel with only its own dependencies, at their lowest versions. Needs a package index.
test-wheel: $(INSTALLED)
	PYTHON="$(CURDIR)/$(BIN)/python" tests/wheel

test-slurm: $(INSTALLED)
	tests/slurm/check

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile workflow/rules
	TAXOTEXT_OFFLINE=1 $(BIN)/snakemake --lint

# PARTS picks some: make bench PARTS="uscode short". docs/performance.md lists them.
# CORPORA picks those of short, setfit, fine_tuning and encoder: make bench PARTS=short CORPORA=hwu64.
# It also picks the cases of growth and wikipedia, which take SCALE=0.1 and LIMIT=seconds.
bench: $(INSTALLED) $(EXTRA)/installed $(PEERS)/installed $(TEXT_PEERS)/installed
	TAXOTEXT_OFFLINE=1 $(BIN)/python benchmarks/run.py --peers $(PEERS)/bin/python \
		--text-peers $(TEXT_PEERS)/bin/python $(PARTS)

# The peers need an older NumPy. PECOS's other dependencies are for its neural models.
$(PEERS)/installed: benchmarks/peers.txt
$(TEXT_PEERS)/installed: benchmarks/text-peers.txt
$(PEERS)/installed $(TEXT_PEERS)/installed:
	$(call environment,$(@D),python$(PEERS_VERSION),$(PEERS_VERSION))
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --requirement $^
	touch $@

# After a change to the dependencies. Needs uv, and envs/taxotext.yaml must then follow.
pins:
	uv pip compile pyproject.toml --extra serve --extra workflow --extra dev --universal \
		--upgrade --python-version $(VERSION) --no-header --no-annotate --output-file envs/requirements.txt
	uv pip compile pyproject.toml --all-extras --universal \
		--upgrade --python-version $(VERSION) --no-header --no-annotate --output-file envs/transformers.txt
