PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test test-slow lint benchmark docs notebooks jupyter

demo: .venv/installed
	$(BIN)/paizhuo demo

# Each process starts on its own half of the tree, so they seldom compile or train the same thing.
test: lint
	$(BIN)/pytest --numprocesses 2 --dist worksteal -rfEs -m "not slow"

test-slow: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -rfEs -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/training.py
	$(BIN)/python benchmarks/waiting.py
	$(BIN)/python benchmarks/serving.py
	$(BIN)/python benchmarks/footprint.py
	$(BIN)/python benchmarks/worst_hand.py

docs: .venv/installed
	$(BIN)/python docs/field_tables.py

notebooks: .venv/installed-dev
	$(BIN)/python notebooks/run.py --save

jupyter: .venv/installed
	$(INSTALL) '.[notebooks]'
	$(BIN)/paizhuo notebooks

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("paizhuo needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing paizhuo and its dependencies into .venv"
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing paizhuo and its development tools into .venv"
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed
