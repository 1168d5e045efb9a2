# make                    builds ./program; COMPILER=gcc, clang or nvc chooses the compiler
# make emulated           builds ./program-emulated, which needs only GCC and has a pretend device
# make original           builds ./program-original, from the unedited files
# make check ARGS='...'   compares the port with the original and times both; check/check.mk has its options

.PHONY: all emulated original clean FORCE
.DELETE_ON_ERROR:
all: program$(VARIANT)
emulated: program-emulated$(VARIANT)
original: program-original$(VARIANT)
FORCE:

include target.mk
FAMILY = $(if $(filter openacc,$(TARGET)),openacc,openmp)
ON_HOST = $(filter openmp-threads,$(TARGET))

# NVIDIA's compiler if it is here. For OpenMP clang is next, since GCC's offloading of it is slow.
found = $(firstword $(foreach name,$(1),$(if $(shell command -v $(name)),$(name))))
CLANG := $(call found,clang-21 clang-20 clang-19 clang)
HAS_CLANG_OFFLOAD = $(wildcard $(CLANG_LIBRARIES)/libomptarget.so)
CLANG_LIBRARIES = $(if $(CLANG),$(abspath $(shell $(CLANG) -print-resource-dir)/../..))
COMPILER := $(if $(ON_HOST),gcc,$(or $(call found,nvc),$(if $(filter openmp,$(TARGET)),$(if $(HAS_CLANG_OFFLOAD),clang)),gcc))
GCC = gcc
GPU = $(or $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sed -n '1s/\([0-9]*\)\.\([0-9]\)/sm_\1\2/p'),sm_80)

DRIVER_gcc = $(GCC)
FLAGS_gcc = -f$(FAMILY) $(if $(ON_HOST),-foffload=disable,-foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 -foffload-options=-lm -fno-stack-protector -fcf-protection=none -no-pie)
DRIVER_clang = $(CLANG)
FLAGS_clang = -fopenmp $(if $(ON_HOST),,--offload-arch=$(GPU)) -Wno-error=implicit-int -Wno-error=implicit-function-declaration
LIBRARIES_clang = -L$(CLANG_LIBRARIES) -Wl,-rpath,$(CLANG_LIBRARIES)
DRIVER_nvc = nvc
FLAGS_nvc = $(if $(filter openacc,$(TARGET)),-acc=gpu,-mp=$(if $(ON_HOST),multicore,gpu))

# Each way of building has a folder of its own. WAY is set by the rules for the programs.
WAY = original
BUILD = build/$(WAY)$(VARIANT)
SETTINGS = Makefile sources.mk target.mk
include sources.mk

# The port was planned from the text that the compiler sees without these macros.
UNDEFINED = $(if $(OPENMP),,-U_OPENMP) -U_OPENACC -Wno-unknown-pragmas
ifeq ($(WAY),original)
TREE = original
else ifeq ($(WAY),emulated)
TREE = src
override CC = $(GCC)
DIRECTIVES = -f$(FAMILY) -foffload=disable $(UNDEFINED)
DEVICE = $(if $(ON_HOST),,$(BUILD)/launches.o $(BUILD)/libgomp-plugin-nvptx.so.1)
WRAPPED = -Wl,--wrap=GOACC_parallel_keyed,--wrap=GOMP_target_ext,--no-as-needed
LIBRARIES = $(if $(ON_HOST),,-Wl,-rpath,'$$ORIGIN/$(BUILD)')
else
TREE = src
override CC = $(or $(DRIVER_$(WAY)),$(error COMPILER must be gcc, clang or nvc, and be installed))
DIRECTIVES = $(FLAGS_$(WAY)) $(UNDEFINED)
LIBRARIES = $(LIBRARIES_$(WAY))
endif
HOST_FLAGS = $(DIRECTIVES) $(VARIANT_CFLAGS)

program$(VARIANT): FORCE
	@$(MAKE) --no-print-directory WAY=$(COMPILER) NAME=$@ link
program-emulated$(VARIANT): FORCE
	@$(MAKE) --no-print-directory WAY=emulated NAME=$@ link
program-original$(VARIANT): FORCE
	@$(MAKE) --no-print-directory WAY=original NAME=$@ link

.PHONY: link
link: $(BUILD)/program
	@cp $< $(NAME)
	@$(SOURCE_SUMS) > $(NAME).sum

$(BUILD)/program: $(OBJECTS:%=$(BUILD)/$(TREE)/%) $(DEVICE)
	$(CC) $(LDFLAGS) $(HOST_FLAGS) $(WRAPPED) $^ -o $@ $(LDLIBS) $(LIBRARIES)

$(BUILD)/launches.o: emulation/launches.c
	@mkdir -p $(@D)
	$(CC) -c $< -o $@

$(BUILD)/libgomp-plugin-nvptx.so.1: emulation/device.c
	@mkdir -p $(@D)
	$(CC) -shared -fPIC -Wl,-soname,$(@F) $< -o $@

clean:
	rm -rf build program program-* *.sum

include check/check.mk
