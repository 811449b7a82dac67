PYTHON ?= python$(file < .python-version)
BIN := .venv/bin

.PHONY: help setup demo test check lint generate services bench

help: ## List these targets
	@awk -F':.*## ' '/^[a-z]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' Makefile

setup: .venv/installed ## Create .venv with the pinned packages

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup ## Make a release of a small catalogue, serve it with Triton, and ask three questions
	$(BIN)/mavex demo

test: setup ## Run all tests, with the real models and a real Triton
	$(BIN)/pytest

check: lint ## Run the linters, and the tests that need no model or server
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile -m "not slow"

lint: setup ## Run ruff, mypy and the check of the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: setup ## Compile the pipeline's YAML and the answer's JSON schema
	$(BIN)/mavex pipeline compile --output pipelines/training.yaml
	$(BIN)/python -c 'import json, mavex, msgspec; print(json.dumps(msgspec.json.schema(mavex.Answer), indent=2))' > docs/answer.schema.json

services: setup ## Run MinIO, Redis and MLflow on PostgreSQL on loopback, until Ctrl-C; `. ./.services` uses them
	@PYTHONPATH=tools $(BIN)/python -m loopback .services

bench: setup .venv-peers/installed ## Measure the champion beside its peers: make bench DATA=DIR [PARTS="answers load"]
	$(BIN)/python benchmarks/run.py --data '$(or $(DATA),$(error give a data folder: make bench DATA=DIR))' $(PARTS)

# optimum-intel brings torchvision, which nothing here uses and which cannot be imported beside a CPU-only torch.
.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement benchmarks/peers.txt
	.venv-peers/bin/python -m pip uninstall --quiet --yes torchvision
	touch $@
