PYTHON ?= python3
BIN := .venv/bin
# These count the engine's containers and memory, so nothing runs beside them.
ALONE := tests/e2e/test_lifecycle.py
export PYTHON

.PHONY: demo test fuzz e2e slow upstream remote lint engine generated

demo: engine  ## Set everything up, then build the example recipe
	$(BIN)/tflite-builder build configs/doorbell.yaml

test: .venv/installed  ## The quick tests, which need no engine
	$(BIN)/pytest tests/unit tests/released tests/fuzz

fuzz: .venv/installed  ## 100,000 mutated inputs, spread over the readers. Too slow for CI
	PYTHONPATH=tests:scripts $(BIN)/python -m fuzz $(FUZZ)

e2e: engine  ## Real builds on a real engine
	@sh scripts/provision.sh e2e
	$(BIN)/tflite-builder image build
	$(BIN)/pytest tests/e2e --durations=10 --numprocesses=2 --dist=loadfile --ignore=$(ALONE)
	$(BIN)/pytest $(ALONE)

slow: engine  ## Real builds that are too slow for CI, such as a runtime with every op
	$(BIN)/pytest tests/slow

upstream: engine  ## A patched fork through TensorFlow's own rules. Too slow for CI
	$(BIN)/pytest tests/upstream

remote: engine  ## Remote execution and caching, against BuildGrid. Too slow for CI
	$(BIN)/pytest tests/remote

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

generated: .venv/installed  ## Write the committed files that code produces
	$(BIN)/python scripts/make_example_models.py
	$(BIN)/tflite-builder schema > docs/recipe.schema.json

engine: .venv/installed
	@sh scripts/provision.sh engine

.venv/installed: pyproject.toml
	@sh scripts/provision.sh python
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
