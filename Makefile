PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.ready

.PHONY: app test quick lint bench api screenshots

app: $(READY)
	$(BIN)/mlosr app

test: $(READY)
	$(BIN)/python -m pytest -n 2 --dist loadfile

quick: $(READY)
	$(BIN)/python -m pytest -n 2 --dist loadfile -m "not slow" $(addprefix --ignore=tests/,app browser benchmark test_docs.py)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks

api: $(READY)
	$(BIN)/python -m docs.make_api

screenshots: $(READY)
	$(BIN)/python -m docs.make_screenshots

$(READY): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -c "open('$@', 'w').close()"
