PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint format bench lock

run: .venv/runtime ## Start Wrenfeed with a demo community
	$(BIN)/wrenfeed up --demo

test: .venv/dev ## Run the linters, then the tests on real servers
	$(MAKE) --no-print-directory -j2 lint .venv/tools
	$(BIN)/pytest $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: .venv/dev ## See docs/benchmarks.md for ARGS
	$(BIN)/python -m benchmarks $(ARGS)

lock: ## Pin the dependencies of setup.cfg again; needs uv
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate setup.cfg -o requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate setup.cfg --extra dev \
		-c requirements.txt -o requirements-dev.txt

.venv/runtime: requirements.txt setup.cfg
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Wrenfeed needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	@echo "Installing Python packages into .venv"
	$(BIN)/pip install --quiet --no-compile -r requirements.txt
	$(BIN)/pip install --quiet --no-deps -e .
	@touch $@

.venv/dev: requirements-dev.txt .venv/runtime
	$(BIN)/pip install --quiet --no-compile -r requirements-dev.txt
	@touch $@

.venv/tools: tests/support/install-tools.sh .venv/dev
	sh $< $(BIN)
	@touch $@
