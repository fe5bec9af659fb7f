PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.ready
IS_RECENT := -c "import sys; sys.exit(sys.version_info < (3, 11))"

.PHONY: app test quick lint lint-js bench api screenshots

app: $(READY)
	$(BIN)/mlosr app

test: $(READY)
	$(BIN)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder

quick: $(READY)
	$(BIN)/python -m pytest -n 2 --dist loadfile -m "not slow" $(addprefix --ignore=tests/,app browser benchmark test_docs.py)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Only this needs Node. Pass BIOME_FLAGS=--write to format.
lint-js:
	npx --yes @biomejs/biome@2.6.12 check --error-on-warnings $(BIOME_FLAGS)

bench: $(READY)
	$(BIN)/python -m benchmarks

api: $(READY)
	$(BIN)/python -m docs.make_api

screenshots: $(READY)
	$(BIN)/python -m docs.make_screenshots

$(READY): pyproject.toml requirements.txt
	@$(PYTHON) $(IS_RECENT) || { echo "mlosr needs Python 3.11 or later. Name one, as in: make app PYTHON=python3.12" >&2; exit 1; }
	@$(BIN)/python $(IS_RECENT) 2>/dev/null || rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --prefer-binary $(PIP_FLAGS) --editable ".[dev]"
	$(BIN)/python -c "open('$@', 'w').close()"
