PYTHON ?= python3
BIN := .venv/bin
PYTEST := pytest -q --numprocesses=auto --maxprocesses=4 --dist=worksteal

.PHONY: demo test test-lowest test-newest lint docs

demo: .venv/installed
	$(BIN)/glasswork nvm learn examples/cheapest.py --out runs/demo --overwrite
	@echo; echo "The longest example has 7 prices. The neural machine now adds up the cheapest 20 of 100:"
	$(BIN)/glasswork nvm run runs/demo --engine neural --file examples/many-prices.txt

# The tests already run side by side, so threads within NumPy or PyTorch would only get in the way.
test test-lowest test-newest: export OPENBLAS_NUM_THREADS = 1
test test-lowest test-newest: export OMP_NUM_THREADS = 1
# Many tests start the command, which would otherwise compile the source anew each time.
unexport PYTHONDONTWRITEBYTECODE

test: .venv/installed-dev
	$(BIN)/$(PYTEST)

# Every lower bound in pyproject.toml becomes a pin. Those versions have wheels for Python 3.11.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	sed -nE 's/.*"([a-z0-9-]+)>=([0-9.]+)[";].*/\1==\2/p' pyproject.toml > .venv-lowest/pins.txt
	.venv-lowest/bin/python -m pip install --quiet --constraint .venv-lowest/pins.txt --editable '.[dev]'
	.venv-lowest/bin/$(PYTEST)

test-newest:
	$(PYTHON) -m venv --clear .venv-newest
	.venv-newest/bin/python -m pip install --quiet --editable '.[dev]'
	.venv-newest/bin/$(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/mkdocs build
	@echo "Open site/index.html"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[jax,onnx]'
	touch $@

# pip would compile the libraries on one core, with their own tests and much else that is not
# imported here. A few of their files are for newer Pythons, and fail.
.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -qq -j0 -x '/(tests|sympy|mypyc?)/' .venv/lib || true
	touch $@ .venv/installed
