# A thin front for CMake. PRESET names one of CMakePresets.json; LABEL narrows `make test` to one folder of tests/.
PRESET ?= release
BUILD := $(if $(filter release,$(PRESET)),build,build-$(PRESET))
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/warpsim

# scripts/setup puts a toolkit here on a machine that has none.
export PATH := $(PATH):$(CACHE)/cuda/bin

.PHONY: all configure demo coverage test test-clone test-package test-slurm test-python fuzz install package bench \
        validate lint format clean

all: configure
	cmake --build $(BUILD) -j $(JOBS)

configure:
	@scripts/setup build
	cmake --preset $(PRESET) $(CMAKE_OPTIONS)

demo: all
	$(BUILD)/bin/warpsim profile --what-if --html $(BUILD)/demo.html examples/bank_conflicts.cu

test: all
	@scripts/setup test
	cmake --build $(BUILD) -j $(JOBS) --target $(if $(LABEL),$(LABEL)_tests,tests)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error $(if $(LABEL),-L '^$(LABEL)$$')

# Builds the last commit from nothing, so `make test` leaves it out.
test-clone:
	tests/install/try-clone "file://$(CURDIR)"

# These two install system packages and need root, so `make test` leaves them out.
test-package: package
	tests/install/try-package $(BUILD)/warpsim_*.deb

test-slurm: all
	@scripts/setup slurm
	cmake --build $(BUILD) -j $(JOBS) --target slurm_test

# Numba, CuPy and cuda-bindings, in a conda environment that this installs.
test-python: all
	@scripts/setup python
	CONDA_PREFIX=$(CACHE)/python WARPSIM=$(BUILD)/bin/warpsim PYTHONPATH=tests/support PYTHONDONTWRITEBYTECODE=1 \
	  $(CACHE)/python/bin/python tests/python/clients.py

# FUZZ_SECONDS is the time for each of the three readers.
fuzz: configure
	@scripts/setup fuzz
	scripts/fuzz $(BUILD)/fuzz $(or $(FUZZ_SECONDS),600)

coverage: all
	scripts/coverage.py $(BUILD)/lib/warpsim >docs/coverage.md

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

package: all
	@scripts/setup package
	cmake --build $(BUILD) --target package

bench: all
	@scripts/setup bench
	cmake --build $(BUILD) -j $(JOBS) --target bench_programs
	python3 bench/bench.py $(BUILD) $(CACHE)/pocl $(BENCH_OPTIONS)

validate: all
	cmake --build $(BUILD) -j $(JOBS) --target g80_tests
	validation/g80/validate.py $(BUILD)/bin/warpsim $(BUILD)/programs/g80 write
	validation/h100/validate.py $(BUILD)

lint: all
	scripts/lint

format:
	scripts/format

clean:
	rm -rf build build-*/
