# Shortcuts over CMake that first install the packages they need. See docs/building.md.
#
#     make            the library and the zoneline command, in build/lib and build/bin
#     make bridges    the same, with the bridges to Tracy, VTune and Nsight Systems and the collectors
#     make demo       record an example, print its statistics and offer the viewer (FOLDER=... chooses what it compresses)
#     make test       every test (TESTS=regex chooses some)
#     make lint       clang-format, clang-tidy, ESLint, Prettier and tsc (FILES=... chooses some)
#     make fuzz       each fuzzer for FUZZ_SECONDS, built with Clang in build-fuzz
#     make bench      the benchmarks (BENCH=--help lists their options)
#     make install    into PREFIX
#     make packages   a .deb and a tarball, in build-packages

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
FOLDER ?= /usr/include
FUZZ_SECONDS ?= 60
# PACKAGES=no installs nothing.
PACKAGES ?= yes
# conda-forge's packages go into this folder and CONDA_FOLDER-bare. Several builds can share them.
CONDA_FOLDER ?= $(BUILD)/conda

MAKEFLAGS += --no-print-directory
CONDA := $(abspath $(CONDA_FOLDER))

need = $(if $(filter no,$(PACKAGES)),,@scripts/install-packages "$(CONDA)" build $(1))
need_npm = @[ node_modules/.package-lock.json -nt package-lock.json ] || [ "$(PACKAGES)" = no ] || \
	npm ci --ignore-scripts --no-audit --no-fund
configure = @cmake -S . -B "$(1)" --log-level=NOTICE -DCMAKE_RULE_MESSAGES=OFF \
	-DZONELINE_CONDA_FOLDER="$(CONDA)" $(2) $(CMAKE_FLAGS)
build = @MAKEFLAGS=--no-print-directory cmake --build "$(1)" --parallel $(JOBS) $(if $(2),--target $(2))

.PHONY: all bridges demo configure test lint fuzz cross-programs bench install packages clean
.NOTPARALLEL:

all bridges:
	$(call need,$@)
	$(call configure,$(BUILD))
	$(call build,$(BUILD))

demo:
	$(call need)
	$(call configure,$(BUILD),-DZONELINE_BUILD_EXAMPLES=ON)
	$(call build,$(BUILD),zoneline demo)
	"$(BUILD)/bin/zoneline" record -o "$(BUILD)/demo.zlt" -- "$(BUILD)/examples/demo" "$(FOLDER)"
	"$(BUILD)/bin/zoneline" stats "$(BUILD)/demo.zlt"
	@printf '\nTo explore it on a timeline in your browser:\n  %s\n' '$(BUILD)/bin/zoneline view $(BUILD)/demo.zlt'

configure:
	$(call need,test)
	$(need_npm)
	$(call configure,$(BUILD),-DZONELINE_BUILD_TESTS=ON)

test: configure
	$(call build,$(BUILD))
	@ctest --test-dir "$(BUILD)" --parallel $(JOBS) --output-on-failure --no-tests=error \
		$(if $(TESTS),-R '$(TESTS)') $(CTEST_FLAGS)

lint:
	$(call need,test lint)
	$(call configure,$(BUILD),-DZONELINE_BUILD_TESTS=ON)
	$(need_npm)
	@BUILD="$(abspath $(BUILD))" scripts/lint $(FILES)

fuzz: fuzz_flags := -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DZONELINE_SANITIZE=address,undefined
fuzz:
	$(call need,test fuzz)
	$(call configure,$(BUILD)-fuzz,$(fuzz_flags) -DZONELINE_BUILD_TESTS=ON -DZONELINE_BUILD_FUZZERS=ON)
	$(call build,$(BUILD)-fuzz,fuzzers)
	@scripts/fuzz "$(BUILD)-fuzz" $(FUZZ_SECONDS)

cross-programs: cross_flags := -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
cross-programs: cross_flags += -DCMAKE_C_COMPILER=clang-22 -DCMAKE_C_COMPILER_TARGET=aarch64-linux-gnu
cross-programs: cross_flags += -DCMAKE_LINKER=aarch64-linux-gnu-ld -DCMAKE_OBJCOPY=aarch64-linux-gnu-objcopy
cross-programs: cross_flags += -DZONELINE_BUILD_TOOLS=OFF -DZONELINE_BRIDGES=
# conda-forge's packages here are for this machine.
cross-programs: CONDA := $(abspath $(BUILD)-aarch64/conda)
cross-programs:
	$(call need,cross)
	$(call configure,$(BUILD)-aarch64,$(cross_flags) -DZONELINE_BUILD_TEST_PROGRAMS=ON)
	$(call build,$(BUILD)-aarch64,programs)

bench:
	$(call need,bench)
	$(call configure,$(BUILD),-DZONELINE_BUILD_BENCH=ON)
	$(call build,$(BUILD),bench)
	@python3 -B bench/run.py --build "$(BUILD)" $(BENCH)

install:
	$(call need)
	$(call configure,$(BUILD),-DCMAKE_INSTALL_PREFIX="$(PREFIX)")
	$(call build,$(BUILD))
	@cmake --install "$(BUILD)"

# A build of its own, so that the packages hold no plugin that needs a library from outside Debian.
packages: CONDA := $(abspath $(BUILD)-packages/conda)
packages:
	$(call need,packages)
	$(call configure,$(BUILD)-packages,-DCMAKE_INSTALL_PREFIX=/usr)
	$(call build,$(BUILD)-packages,package)

clean:
	$(call build,$(BUILD),clean)
