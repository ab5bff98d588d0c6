PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: verify test lint bench

verify: .venv/.product
	$(BIN)/exactsearch verify

test: .venv/.tests
	$(BIN)/python -m pytest -q -n 2

lint: .venv/.tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: .venv/.tests
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/.tests: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[test]"
	@touch $@ .venv/.product
