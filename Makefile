PROFILE ?= cpu
PYTHON ?= python3
IMAGE ?= rlclaims
DOCKER ?= docker
WORKSPACE = runs/$(PROFILE)
BIN = $(CURDIR)/.venv/bin
READY = .venv/.installed
export PATH := $(BIN):$(PATH)

.PHONY: help reproduce test test-all test-lowest lint publish figures bench verify ui lock docker-build docker-run

help:  ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

$(READY): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --no-deps --no-compile -r requirements.lock
	@# On every core, where pip takes one. A few libraries ship files that don't compile.
	"$(BIN)/python" -W ignore -m compileall -qq -j 0 -x '/tests/' .venv/lib || true
	"$(BIN)/pip" install --quiet --no-deps --no-build-isolation -e .
	touch $@

reproduce: $(READY)  ## run both studies in runs/PROFILE (smoke, cpu or paper), or up to one STAGE=
	@"$(BIN)/python" -m rlclaims.pipeline.follow "$(WORKSPACE)" "$(PROFILE)"
	@cd "$(WORKSPACE)" && exec "$(BIN)/rlclaims" run $(STAGE)

test: $(READY)  ## the tests, with one smoke run from a freshly built wheel
	OMP_NUM_THREADS=1 "$(BIN)/pytest" --numprocesses 2 --maxschedchunk 1

test-all: $(READY)  ## the same, and the slow ones: signals, Dask, DDP, repeatability
	OMP_NUM_THREADS=1 "$(BIN)/pytest" --numprocesses 2 --maxschedchunk 1 -m ""

test-lowest: $(READY)  ## the tests, with the oldest libraries that pyproject.toml allows
	"$(BIN)/uv" venv --quiet --clear --seed --python "$(BIN)/python" runs/lowest
	"$(BIN)/uv" pip install --quiet --python runs/lowest --resolution lowest-direct -e .
	"$(BIN)/uv" pip install --quiet --python runs/lowest -e ".[dev,sb3]"
	OMP_NUM_THREADS=1 runs/lowest/bin/pytest --numprocesses 2 --maxschedchunk 1 $(ONLY)

lint: $(READY)  ## ruff, mypy, the import rules, the Dockerfile, and the README's results
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	"$(BIN)/hadolint" Dockerfile
	"$(BIN)/python" -m rlclaims.report.readme --check

publish: $(READY)  ## rebuild the committed reports/ and the README's results
	"$(BIN)/rlclaims" run
	"$(BIN)/python" -m rlclaims.report.readme

figures: $(READY)  ## redraw reports/ from its committed tables, with no training
	"$(BIN)/dvc" repro --single-item --force prepare plot report

bench: $(READY)  ## time our code beside its baselines; ONLY= picks some, ONLY=gpu checks CUDA
	"$(BIN)/python" -m benchmarks $(ONLY)

verify: $(READY)  ## recompute everything and compare with the committed results
	"$(BIN)/rlclaims" verify

ui: $(READY)  ## open the runs of runs/PROFILE (or, without it, of `make publish`) in MLflow
	@if test -d "$(WORKSPACE)"; then cd "$(WORKSPACE)"; fi; exec "$(BIN)/rlclaims" ui

lock: $(READY)  ## bring requirements.lock in line with pyproject.toml
	"$(BIN)/uv" pip compile --quiet --universal --all-extras --no-header --no-annotate \
		--python-version 3.11 --no-emit-package opencv-python pyproject.toml -o requirements.lock

docker-build:  ## build the image
	$(DOCKER) build -t $(IMAGE) .

docker-run:  ## run PROFILE in the image, into runs/docker-PROFILE, on the GPU if there is one
	@mkdir -p runs/docker-cache
	$(DOCKER) run --rm --init --shm-size 2g --user "$$(id -u):$$(id -g)" -v "$(CURDIR)/runs:/runs" \
		$$(nvidia-smi -L >/dev/null 2>&1 && echo --gpus all) $(IMAGE) $(PROFILE) $(STAGE)
