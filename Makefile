PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# The tests are too small to gain from threads, so each core runs its own.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=auto --maxprocesses=8 --dist=loadfile

.PHONY: install demo test test-slow lint smoke

install: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,science]'
	touch $@

demo: $(READY)
	$(BIN)/picec demo

test: $(READY)
	$(PYTEST)

test-slow: $(READY)
	$(PYTEST) -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

smoke: $(READY)
	$(BIN)/picec-train experiment=smoke
