PYTHON ?= python3
BIN := .venv/bin
# These count the engine's containers and memory, so nothing runs beside them.
ALONE := tests/e2e/test_lifecycle.py
# This runs on the user's own computer, whatever its system. The rest runs in Linux containers.
HOST_CODE := builder/cli builder/artifacts
CORPUS ?= build/corpus
CORPUS_TOOLS ?= build/corpus-tools
SPEED_MODELS ?= build/speed-models
export PYTHON CORPUS

.PHONY: demo test fuzz e2e slow boards conformance upstream remote vm lint engine generated
.PHONY: corpus corpus-test corpus-proofs corpus-check corpus-sizes speed-models speed

demo: .venv/usable  ## Set everything up, then build the example recipe
	@sh scripts/provision.sh engine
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

boards: engine  ## Real builds for 32-bit Arm, RISC-V, musl and a sysroot. Too slow for CI
	@sh scripts/provision.sh boards
	$(BIN)/pytest tests/boards

conformance: engine  ## Every op against the reference, which writes docs/ops.md. Too slow for CI
	PYTHONPATH=tests:scripts $(BIN)/python -m conformance.suite $(if $(PART),--part $(PART))

upstream: engine  ## A patched fork through TensorFlow's own rules. Too slow for CI
	$(BIN)/pytest tests/upstream

remote: engine  ## Remote execution and caching, against BuildGrid. Too slow for CI
	$(BIN)/pytest tests/remote

vm: engine  ## Current Docker and Podman, in a virtual machine with cgroup v2. Too slow for CI
	@sh scripts/provision.sh vm
	$(BIN)/pytest -rA tests/vm

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/windows $(HOST_CODE)

generated: .venv/installed  ## Write the committed files that code produces
	$(BIN)/python scripts/make_example_models.py
	$(BIN)/tflite-builder schema > docs/recipe.schema.json

corpus: $(CORPUS_TOOLS)/keras/installed $(CORPUS_TOOLS)/torch/installed  ## Export today's models
	PYTHONPATH=scripts $(CORPUS_TOOLS)/keras/bin/python -m corpus.from_keras "$(CORPUS)"
	PYTHONPATH=scripts $(CORPUS_TOOLS)/torch/bin/python -m corpus.from_torch "$(CORPUS)"
	PYTHONPATH=scripts $(CORPUS_TOOLS)/torch/bin/python -m corpus.cutting "$(CORPUS)"

corpus-test: corpus-proofs corpus-check corpus-sizes  ## After `make corpus`. Too slow for CI

corpus-proofs: engine
	$(BIN)/pytest -rA tests/corpus/test_proofs.py

corpus-check: engine
	$(BIN)/pytest -rA tests/corpus/test_check.py

corpus-sizes: engine
	$(BIN)/pytest -rA tests/corpus/test_extension_sizes.py

speed-models: $(CORPUS_TOOLS)/keras/installed $(CORPUS_TOOLS)/torch/installed
	PYTHONPATH=scripts $(CORPUS_TOOLS)/keras/bin/python -m corpus.real_size_keras "$(SPEED_MODELS)"
	PYTHONPATH=scripts $(CORPUS_TOOLS)/torch/bin/python -m corpus.real_size_torch "$(SPEED_MODELS)"
	PYTHONPATH=scripts $(CORPUS_TOOLS)/torch/bin/python -m corpus.real_size_mediapipe "$(SPEED_MODELS)"

speed: engine speed-models  ## Time our runtime beside ai-edge-litert, on an idle machine
	$(BIN)/python scripts/bench_speed.py "$(SPEED_MODELS)"/*.tflite

$(CORPUS_TOOLS)/%/installed: scripts/corpus/%-requirements.txt
	@sh scripts/provision.sh python
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --no-compile --requirement $<
	@touch $@

engine: .venv/installed
	@sh scripts/provision.sh engine

.venv/usable: pyproject.toml
	@sh scripts/provision.sh python
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q builder
	@touch $@

# This adds the tools for testing and linting.
.venv/installed: .venv/usable
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
