PYTHON ?= python3
OPENCODE_VERSION := 1.19.5
CLAUDE_CODE_VERSION := 2.1.358
CODEX_VERSION := 0.177.3
INSPECT_VERSION := 0.3.285

# One more than there are cores, since many tests wait for a server for part of their time.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

# The tools are installed without bytecode, since most of their modules are never loaded. The rest keep theirs.
unexport PYTHONDONTWRITEBYTECODE

BIN := .venv/bin
PRODUCT := .venv/.product
TOOLS := .venv/.tools
AGENTS := .tools/agents-$(OPENCODE_VERSION)-$(CLAUDE_CODE_VERSION)-$(CODEX_VERSION)
INSPECT := .tools/inspect-$(INSPECT_VERSION)

.PHONY: demo gate tools test test-all lint fuzz bytecode traces docs screenshot
.PHONY: bench bench-scale bench-cases bench-import bench-proxy bench-view accuracy

demo: $(PRODUCT)  ## Score the sample traces, show one case on three agents, then what fixing a rule changes
	$(BIN)/trace evaluate --store traces
	$(BIN)/trace evaluate --store traces --case evals/cases/shared
	$(BIN)/trace diff evals/examples/forgetful --store traces --fail-on regression

gate: $(PRODUCT)  ## Fail if a sample trace's verdict differs from the baseline
	$(BIN)/trace evaluate --store traces --strict --baseline evals/baseline.json

tools: $(TOOLS) $(if $(shell command -v npm),$(AGENTS))  ## Install what the tests and linters need
	@$(MAKE) --no-print-directory bytecode

# The live tests say so when they are skipped for want of an agent or ripgrep.
test test-all: tools
	$(BIN)/pytest -n $(WORKERS) --maxprocesses 4 $(if $(filter test,$@),-m "not thorough")

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fuzz: $(PRODUCT)  ## Import damaged logs of each format for a minute, and keep those that show a fault in .fuzz/
	$(BIN)/python scripts/fuzz.py

traces: $(PRODUCT) $(AGENTS)  ## Record the sample traces again
	$(BIN)/python scripts/make_traces.py

docs: $(PRODUCT)  ## Write the generated parts of the docs
	$(BIN)/python scripts/make_docs.py

screenshot: $(TOOLS)  ## Take the README's picture of the viewer
	$(BIN)/python scripts/make_screenshot.py

# Both take ONLY="PART ...", TRACES=N and FOLDER=PATH, which keeps the inputs and stores for the next run.
BENCH_OPTIONS = $(if $(ONLY),--only $(ONLY)) $(if $(TRACES),--traces $(TRACES)) $(if $(FOLDER),--folder "$(FOLDER)")

bench: bytecode $(if $(filter inspect,$(or $(ONLY),inspect)),$(INSPECT)/.installed)  ## Hold import and scoring to their goals
	$(BIN)/python benchmarks/speed.py --inspect-python $(INSPECT)/bin/python $(BENCH_OPTIONS) $(if $(ROUNDS),--rounds $(ROUNDS)) \
	  $(if $(LOGS),--logs "$(LOGS)")

bench-scale: bytecode  ## Import and score 10,000 and 100,000 traces, and one trace of 100,000 events
	$(BIN)/python benchmarks/scale.py $(BENCH_OPTIONS) $(if $(EVENTS),--events $(EVENTS))

bench-cases: bytecode $(AGENTS)  ## Compare scoring stored traces with running their cases again, and a diff with scoring twice
	PYTHONPATH=scripts $(BIN)/python benchmarks/rescoring.py
	PYTHONPATH=scripts $(BIN)/python benchmarks/diffing.py

bench-import: bytecode  ## Import logs of a gigabyte
	$(BIN)/python benchmarks/importing.py

bench-proxy: bytecode  ## Send long sessions through the proxy, and straight to a stand-in provider
	PYTHONPATH=scripts $(BIN)/python benchmarks/proxying.py

bench-view: bytecode  ## Open the viewer's pages on a big store and on a long trace
	PYTHONPATH=scripts $(BIN)/python benchmarks/viewing.py

accuracy: $(PRODUCT)  ## Compare the rules' verdicts with the labels of sessions that they were not tuned on
	$(BIN)/python benchmarks/accuracy.py

# As in an installed copy. Where Python is told to write none, each command would compile the sources again.
bytecode: $(PRODUCT)
	@$(BIN)/python -m compileall -q tracestore recorder evaluators replay tracecli

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11+ is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

$(PRODUCT): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(TOOLS): pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable '.[dev]'
	@touch $@ $(PRODUCT)

$(AGENTS):
	npm install --prefix .tools --no-audit --no-fund --no-package-lock --loglevel error opencode-ai@$(OPENCODE_VERSION) \
	  @anthropic-ai/claude-code@$(CLAUDE_CODE_VERSION) @openai/codex@$(CODEX_VERSION)
	@touch $@

$(INSPECT)/.installed:
	$(PYTHON) -m venv $(INSPECT)
	$(INSPECT)/bin/pip install --quiet --disable-pip-version-check inspect-ai==$(INSPECT_VERSION)
	@touch $@
