PYTHON ?= python3.11
VENV := .venv

export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)
export DVC_NO_ANALYTICS := 1

.PHONY: build test browser-test bench lint install

build: install  ## Build, audit, train on and score every dataset in params.yaml.
	$(VENV)/bin/dvc repro

test: install
	$(VENV)/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

browser-test: install  ## Drive the catalog's pages in the `chromium` on PATH.
	$(VENV)/bin/pytest -m browser tests/catalog/test_browser.py

bench: install  ## Time everything and fill in docs/speed.md. ONLY=peers runs a part.
	$(VENV)/bin/python -m benchmarks.speed --page $(ONLY)

lint: install
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
