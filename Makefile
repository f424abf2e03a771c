# Each target makes the virtual environment that it needs. PYTHON must be 3.11 or later.
PYTHON ?= python3
# The newest Python that Numba supports, for `make test-newest`. micromamba installs it.
NEWEST_VERSION = 3.15
# On Linux, pip's usual torch brings CUDA. docs/development.md says how to get the CPU build.
TORCH ?= torch==2.13.0

# Every check. The GitHub workflow runs each as a job of its own.
ALL = lint lint-workflow test test-slow test-audit test-wheel test-extras test-training \
	test-oldest test-oldest-extras test-newest test-numbas

# The tests that use the extras' libraries and no others.
USE_THE_EXTRAS = tests/war_agents/sb3 tests/war_env/test_vec_env.py $(addprefix tests/war_experiments/, \
	duels/long_runs/test_cluster.py teaching/room/test_room.py teaching/test_notebooks.py training)

.PHONY: run test-all test-sample browsers shells bench $(ALL)

run: .venv/has-project
	.venv/bin/war no-edge

test: .venv/has-test
	.venv/bin/pytest -n auto -m "not slow"

test-all: $(ALL)

test-sample: .venv/has-test .venv-extras/ready .venv-training/ready browsers shells
	.venv/bin/pytest -n auto -m "sample and (slow or audit)"
	.venv-extras/bin/pytest -n auto -m "sample and extras"
	.venv-training/bin/pytest -n auto -m "sample and training"

test-slow: .venv/has-test
	.venv/bin/pytest -n auto -m slow

test-audit: .venv/has-test
	.venv/bin/pytest -n auto -m audit

lint: .venv/has-lint node_modules/ready
	.venv/bin/ruff check . .ci
	.venv/bin/ruff format --check . .ci
	.venv/bin/mypy --strict
	.venv/bin/lint-imports --no-logo
	node_modules/.bin/eslint .
	node_modules/.bin/prettier --check --log-level warn "**/*.js"

lint-workflow: .venv-actionlint/bin/actionlint
	$< .github/workflows/*.yml

test-wheel: .venv/has-lint
	PYTHON=$(PYTHON) .ci/wheel

test-extras: .venv-extras/ready browsers shells
	.venv-extras/bin/pytest -n auto -m extras

test-training: .venv-training/ready
	.venv-training/bin/pytest -n auto -m training

test-oldest: .venv-oldest/ready
	.venv-oldest/bin/pytest -n auto -m "not slow"

test-oldest-extras: .venv-oldest-extras/ready browsers
	.venv-oldest-extras/bin/pytest -n auto -m "extras or training" -k "not torchrl" $(USE_THE_EXTRAS)

test-numbas: .venv/has-project .venv-numbas/ready
	.ci/numbas

test-newest: .venv-newest/ready
	.venv-newest/bin/pytest -n auto -m "not slow"

bench: .venv-bench/ready
	.venv-bench/bin/python experiments/benchmarks/ratios.py
	.venv-bench/bin/python experiments/benchmarks/users_agents.py
	.venv-bench/bin/python experiments/benchmarks/cold_starts.py
	.venv-bench/bin/python experiments/benchmarks/limits.py
	.venv-bench/bin/python experiments/benchmarks/classroom.py
	.venv-bench/bin/python experiments/benchmarks/audit_cost.py

.PRECIOUS: %/pyvenv.cfg
%/pyvenv.cfg:
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet "pip>=25.1" || { rm $@; exit 1; }

browsers:
	.ci/install-packages
	$(MAKE) node_modules/ready

shells: browsers .venv-powershell/bin/pwsh

# Debian has none of actionlint, PowerShell and the newest Python.
.venv-powershell/bin/pwsh:
	micromamba create -y -q -p $(CURDIR)/.venv-powershell -c conda-forge powershell

.venv-actionlint/bin/actionlint:
	micromamba create -y -q -p $(CURDIR)/.venv-actionlint -c conda-forge actionlint

.venv-python/bin/python:
	micromamba create -y -q -p $(CURDIR)/.venv-python -c conda-forge python=$(NEWEST_VERSION)

node_modules/ready: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	@touch $@

INSTALL = $(@D)/bin/python -m pip install --quiet

.venv/has-project: .venv/pyvenv.cfg pyproject.toml war_env/_version.py
	$(INSTALL) --editable .
	@touch $@

.venv/has-test .venv/has-lint: .venv/has-%: .venv/has-project
	$(INSTALL) --editable ".[classroom]" --group $*
	@touch $@

.venv-extras/ready: .venv-extras/pyvenv.cfg pyproject.toml war_env/_version.py
	$(INSTALL) --editable ".[classroom,cluster,lessons]" --group test-extras
	@touch $@

.venv-training/ready: .venv-training/pyvenv.cfg pyproject.toml agents/training/requirements.txt
	$(INSTALL) "$(TORCH)"
	$(INSTALL) --editable ".[classroom,train]" --group test -r agents/training/requirements.txt "$(TORCH)"
	for version in 0.23.1 0.26.2; do \
	  $(INSTALL) --upgrade --no-deps --target $(@D)/gym-$$version gym==$$version || exit 1; \
	done
	@touch $@

.venv-oldest/ready: .venv-oldest/pyvenv.cfg pyproject.toml
	$(PYTHON) .ci/oldest.py classroom > $(@D)/oldest.txt
	$(INSTALL) --editable ".[classroom]" --group test -r $(@D)/oldest.txt
	@touch $@

.venv-oldest-extras/ready: .venv-oldest-extras/pyvenv.cfg pyproject.toml
	$(PYTHON) .ci/oldest.py classroom cluster lessons train > $(@D)/oldest.txt
	$(INSTALL) --editable . --group test-extras -r $(@D)/oldest.txt "$(TORCH)" sb3-contrib supersuit
	@touch $@

.venv-newest/pyvenv.cfg: override PYTHON = .venv-python/bin/python
.venv-newest/pyvenv.cfg: .venv-python/bin/python
.venv-newest/ready .venv-numbas/ready: %/ready: %/pyvenv.cfg pyproject.toml
	$(INSTALL) --editable ".[classroom]" --group test
	@touch $@

.venv-bench/ready: .venv-bench/pyvenv.cfg pyproject.toml experiments/benchmarks/requirements.txt
	$(INSTALL) --editable ".[classroom,train]" -r experiments/benchmarks/requirements.txt "$(TORCH)"
	@touch $@
