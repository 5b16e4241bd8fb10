# Every target first sets up what it needs. docs/building.md describes targets and options.

BUILD_DIR ?= build
ROOMCUT_CUDA ?= auto
ROOMCUT_CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))) \
                             $(MAMBA_EXE) $(CONDA_EXE))
DEMO_POINTS ?= 2000000
SANITIZERS ?= address thread
JOBS ?= $(shell nproc)

SHELL := bash
export ROOMCUT_CONDA ROOMCUT_CUDA
export ROOMCUT_TEST_PACKAGES := $(filter test sanitized-test lint accuracy speed readers python-calls performance wheel install-check,$(MAKECMDGOALS))
export CMAKE_BUILD_PARALLEL_LEVEL := $(JOBS)
export PATH := $(CURDIR)/.env/bin:$(PATH)

roomcut := $(BUILD_DIR)/bin/roomcut
python := $(CURDIR)/$(if $(ROOMCUT_CONDA),.env,.env-apt)/bin/python3
prefix := $(if $(ROOMCUT_CONDA),$(CURDIR)/.env,/usr)
demo := $(BUILD_DIR)/demo
peers := $(BUILD_DIR)/peers
speed = env PYTHONPATH=$(BUILD_DIR)/python $(python) bench/speed.py --bin $(BUILD_DIR)/bin --peers $(peers)
compare = .env-peers/bin/python bench/compare.py --roomcut $(roomcut) --peers $(peers)
frames = .env-peers/bin/python bench/frames.py --roomcut $(roomcut) --peers $(peers)
record = $(python) bench/page.py docs/performance.md
cpp_files = $(shell find bench cuda host include kernels python tests tools -regex '.*\.\(cpp\|hpp\|cu\|cuh\)')

.PHONY: program python demo test sanitize wheel install-check lint format bench speed performance python-calls compare frames \
        accuracy readers gpu-bundle clean configure everything linters peers pye57 timers sanitized-test
.NOTPARALLEL:

program: configure
	cmake --build $(BUILD_DIR) --target roomcut_cli roomcut_whole

python: configure
	cmake --build $(BUILD_DIR) --target roomcut_cli roomcut_python
	@echo "To import roomcut: PYTHONPATH=$(abspath $(BUILD_DIR))/python $(python)"

demo: program
	@mkdir -p $(demo)
	$(roomcut) generate -o $(demo)/room.ply --points $(DEMO_POINTS)
	$(roomcut) segment $(demo)/room.ply -o $(demo)/labels.ply -o $(demo)/room.png -o $(demo)/room.html
	@echo "The picture is $(abspath $(demo))/room.png"
	@echo "To look around in 3D, open $(abspath $(demo))/room.html"

test: everything .env-rerun/installed
	ctest --test-dir $(BUILD_DIR) --parallel $(JOBS) --output-on-failure --no-tests=error $(ARGS)

sanitize:
	failed=0; for kind in $(SANITIZERS); do \
	  $(MAKE) sanitized-test BUILD_DIR=$(BUILD_DIR)-$$kind ROOMCUT_CUDA=off \
	    CMAKE_OPTIONS="-DROOMCUT_SANITIZE=$$kind -DROOMCUT_PYTHON=OFF -DROOMCUT_BENCHMARKS=OFF $(CMAKE_OPTIONS)" || failed=1; \
	done; exit $$failed

wheel: configure
	CMAKE_PREFIX_PATH=$(prefix) CXX=$(prefix)/bin/g++ CMAKE_CXX_COMPILER_LAUNCHER=ccache \
	  $(python) -m pip wheel --no-build-isolation --no-deps --wheel-dir dist -Cbuild-dir=$(BUILD_DIR)-wheel .

install-check: wheel
	$(python) -B -m pytest -p no:cacheprovider tests/install/check_packages.py $(ARGS)

lint: configure linters
	@clang-format --dry-run --Werror $(cpp_files)
	ruff format --check
	ruff check
	mypy
	$(python) tools/lint/clang_tidy.py --jobs $(JOBS) $(BUILD_DIR)
	$(if $(wildcard $(peers)/compile_commands.json),run-clang-tidy -quiet -j $(JOBS) -p $(peers) -extra-arg=-fno-openmp)

format: linters
	@clang-format -i $(cpp_files)
	ruff check --select I --fix
	ruff format

bench: configure
	cmake --build $(BUILD_DIR) --target roomcut_bench
	$(BUILD_DIR)/bin/roomcut_bench $(ARGS)

speed: peers pye57 timers
	$(speed) $(ARGS)

readers: peers pye57 timers
	$(speed) --only '^read' $(ARGS)

python-calls: timers
	$(speed) --only '^segment: room 2M|frame 640x480' --through C++ Python --no-peers --repeats 30 $(ARGS)

performance: peers pye57 timers
	$(record) bench/compare.py $(compare) $(SCANS)
	$(record) bench/frames.py $(frames) $(RECORDING)
	$(record) bench/speed.py $(speed) --brief

compare: peers program
	$(compare) $(ARGS) $(SCANS)

accuracy: peers program
	.env/bin/python bench/accuracy.py --roomcut $(roomcut) --peers $(peers) --cache $(BUILD_DIR)/accuracy $(ARGS) $(SCANS)

frames: peers program
	$(frames) $(ARGS) $(RECORDING)

gpu-bundle: export ROOMCUT_CUDA := on
gpu-bundle: everything
	tools/gpu_check/pack.sh $(BUILD_DIR)

clean:
	rm -rf $(BUILD_DIR) $(BUILD_DIR)-{wheel,address,thread}

configure:
	@tools/setup/configure.sh $(BUILD_DIR) $(CMAKE_OPTIONS)

everything: configure
	cmake --build $(BUILD_DIR)

sanitized-test: everything
	ctest --test-dir $(BUILD_DIR) --parallel $(JOBS) --output-on-failure --no-tests=error $(ARGS)

# For the test of examples/rerun_recording.py.
.env-rerun/installed: tools/setup/rerun.txt
	$(python) -m venv --clear --system-site-packages $(@D)
	$(@D)/bin/python3 -m pip install --quiet --requirement $<
	touch $@

# conda-forge has none.
pye57: peers
	.env-peers/bin/python -m pip install --quiet 'pye57==0.4.*'

timers: program python
	cmake --build $(BUILD_DIR) --target roomcut_calls

linters:
	@tools/setup/conda.sh .env environment.yml tools/setup/lint.yml

peers: export PATH := $(CURDIR)/.env-peers/bin:$(PATH)
peers:
	@tools/setup/conda.sh .env-peers tools/setup/peers.yml
	cmake -S bench/peers -B $(peers) -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
	  -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ -DCMAKE_PREFIX_PATH=$(CURDIR)/.env-peers \
	  -DCMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES=$(CURDIR)/.env-peers/include
	cmake --build $(peers)
