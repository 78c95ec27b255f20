PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
LOWEST = $(VENV)/lowest

.PHONY: demo test test-lowest check docs

demo: $(VENV)/.base  ## Label a table that ships with scikit-learn.
	$(BIN)/tritrain demo

test: $(VENV)/.test  ## Run the tests, and the examples in the docs.
	$(BIN)/pytest -n auto

test-lowest: $(VENV)/.dev  ## Run the tests with the oldest versions that pyproject.toml allows.
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct -e ".[test]"
	$(LOWEST)/bin/pytest -n auto -W ignore::DeprecationWarning  # old packages beside new ones

check: $(VENV)/.dev  ## Style, types and layers.
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.dev  ## Build the manual into site/.
	$(BIN)/mkdocs build --strict

# A stamp file for each set of dependencies: base, or an extra of pyproject.toml.
$(VENV)/.%: pyproject.toml constraints.txt
	test -d $(VENV) || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".$(if $(filter base,$*),,[$*])"
	touch $@
