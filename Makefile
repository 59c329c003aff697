PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed
LOCK := requirements.lock
UV ?= uv
INTEGRATIONS := tests/editors tests/agents tests/systemd tests/ssh tests/install tests/web/browser
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo test test-integrations lint docs lock bench fit

demo: $(INSTALLED)
	@$(BIN)/python examples/demo.py

test: $(INSTALLED)
	$(BIN)/pytest -q -n 4 --dist worksteal $(addprefix --ignore ,$(INTEGRATIONS))

# These need Node.js 22, Neovim, Emacs, systemd's tools, OpenSSH and Chromium.
# Some agents' install scripts write to the home folder, so npm gets one of its own.
test-integrations: $(INSTALLED)
	cd tests/agents && npm_config_userconfig="$$(npm config get userconfig)" npm_config_cache="$$(npm config get cache)" \
		HOME="$$PWD/node_modules/.home" npm install --engine-strict --no-audit --no-fund --no-package-lock
	cd tests/web/browser && npm install --no-audit --no-fund --no-package-lock
	$(BIN)/pytest -q $(wildcard $(INTEGRATIONS))

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python -m memd.api.reference > docs/methods.md
	$(BIN)/python -m memd.api.tools > clients/python/memd_client/tools.json
	$(BIN)/python -m memd.agents > clients/python/memd_client/dialects.py
	$(BIN)/python -m memd.cli.setup.units systemd

# Keeps the versions that still fit. ARGS=--upgrade takes the newest.
lock:
	$(UV) pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--custom-compile-command "make lock" --output-file $(LOCK) $(ARGS)

bench fit: $(INSTALLED)
	$(if $(SUITES),,$(error give the suites' folder: make $@ SUITES=path))
	$(BIN)/python -m bench.$(if $(filter fit,$@),fit,run) "$(SUITES)" $(ARGS)

# `pip check` fails if the lock no longer meets pyproject.toml's dependencies.
$(INSTALLED): pyproject.toml $(LOCK) $(wildcard clients/python/memd-*)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --no-deps --requirement $(LOCK) --editable .
	$(BIN)/pip check
	touch $@
