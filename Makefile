PYTHON ?= python3
OPENCODE_VERSION := 1.19.5

BIN := .venv/bin
PRODUCT := .venv/.product
TOOLS := .venv/.tools
OPENCODE := .tools/opencode-$(OPENCODE_VERSION)

.PHONY: demo gate test test-all lint fuzz traces docs screenshot benchmark benchmark-import benchmark-proxy benchmark-view accuracy

demo: $(PRODUCT)  ## Score the canned traces, then show what mending a rule changes
	$(BIN)/trace evaluate --store traces
	$(BIN)/trace diff evals/examples/forgetful --store traces --fail-on regression

gate: $(PRODUCT)  ## Fail if a canned trace is judged otherwise than the baseline says
	$(BIN)/trace evaluate --store traces --strict --baseline evals/baseline.json

# The live tests say so when they are skipped for want of OpenCode or ripgrep.
test test-all: $(TOOLS) $(if $(shell command -v npm),$(OPENCODE))
	$(BIN)/pytest -n auto --maxprocesses 4 $(if $(filter test,$@),-m "not thorough")

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fuzz: $(PRODUCT)  ## Import damaged logs of each format for a minute, and keep those that show a fault in .fuzz/
	$(BIN)/python scripts/fuzz.py

traces: $(PRODUCT) $(OPENCODE)  ## Record the canned traces again
	$(BIN)/python scripts/make_traces.py

docs: $(PRODUCT)  ## Write the generated parts of the docs
	$(BIN)/python scripts/make_docs.py

screenshot: $(TOOLS)  ## Take the README's picture of the viewer
	$(BIN)/python scripts/make_screenshot.py

benchmark: $(PRODUCT) $(OPENCODE)  ## Compare scoring stored traces with running their cases again, and a diff with scoring twice
	PYTHONPATH=scripts $(BIN)/python benchmarks/rescoring.py
	PYTHONPATH=scripts $(BIN)/python benchmarks/diffing.py

benchmark-import: $(PRODUCT)  ## Import logs of a gigabyte
	$(BIN)/python benchmarks/importing.py

benchmark-proxy: $(PRODUCT)  ## Send long sessions through the proxy, and straight to a stand-in provider
	PYTHONPATH=scripts $(BIN)/python benchmarks/proxying.py

benchmark-view: $(PRODUCT)  ## Open the viewer's pages on a big store and on a long trace
	PYTHONPATH=scripts $(BIN)/python benchmarks/viewing.py

accuracy: $(PRODUCT)  ## Compare the rules' verdicts with the labels of sessions that they were not tuned on
	$(BIN)/python benchmarks/accuracy.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

$(PRODUCT): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(TOOLS): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(PRODUCT)

$(OPENCODE):
	npm install --prefix .tools --no-audit --no-fund --no-package-lock --loglevel error opencode-ai@$(OPENCODE_VERSION)
	@touch $@
