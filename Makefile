# Shortcuts over CMake that first install the packages they need. See docs/building.md.
#
#     make            the library and the zoneline command, in build/lib and build/bin
#     make demo       record an example and print its statistics (FOLDER=... chooses what it compresses)
#     make test       every test (TESTS=regex chooses some)
#     make lint       clang-format and clang-tidy (FILES=... chooses some)
#     make bench      the benchmarks (BENCH=--help lists their options)
#     make install    into PREFIX

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
# PACKAGES=no installs nothing.
PACKAGES ?= yes

MAKEFLAGS += --no-print-directory
CONDA := $(abspath $(BUILD))/conda

need = $(if $(filter no,$(PACKAGES)),,@scripts/install-packages "$(CONDA)" build $(1))
configure = @cmake -S . -B "$(1)" --log-level=NOTICE -DCMAKE_RULE_MESSAGES=OFF $(2) $(CMAKE_FLAGS)
build = @MAKEFLAGS=--no-print-directory cmake --build "$(1)" --parallel $(JOBS) $(if $(2),--target $(2))

.PHONY: all configure test lint install clean
.NOTPARALLEL:

all:
	$(call need)
	$(call configure,$(BUILD))
	$(call build,$(BUILD))

configure:
	$(call need,test)
	$(call configure,$(BUILD),-DZONELINE_BUILD_TESTS=ON)

test: configure
	$(call build,$(BUILD))
	@ctest --test-dir "$(BUILD)" --parallel $(JOBS) --output-on-failure --no-tests=error $(if $(TESTS),-R '$(TESTS)')

lint: configure
	$(call need,lint)
	@BUILD="$(abspath $(BUILD))" scripts/lint $(FILES)

install:
	$(call need)
	$(call configure,$(BUILD),-DCMAKE_INSTALL_PREFIX="$(PREFIX)")
	$(call build,$(BUILD))
	@cmake --install "$(BUILD)"

clean:
	$(call build,$(BUILD),clean)
