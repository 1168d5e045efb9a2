# make                    builds ./program; COMPILER=gcc, clang or nvc chooses the compiler
# make emulated           builds ./program-emulated, which needs only GCC and has a pretend device
# make original           builds ./program-original, from the unedited files
# make check ARGS='...'   compares the port with the original and times both; check/check.mk has its options
#
# GCC, CLANG and NVC name those compilers. For clang, GPU=sm_90 names the device, and CLANG_CUDA=DIR a CUDA toolkit.

.PHONY: all emulated original clean link same-compiler FORCE
.DELETE_ON_ERROR:
all: program$(VARIANT)
emulated: program-emulated$(VARIANT)
original: program-original$(VARIANT)
FORCE:

include target.mk
FAMILY = $(if $(filter openacc,$(TARGET)),openacc,openmp)
ON_HOST = $(filter openmp-threads,$(TARGET))

# ---- Which compilers can build the port. LACK_x says what x lacks, and is empty if it will do. ----

found = $(firstword $(foreach name,$(1),$(if $(shell command -v $(name)),$(name))))
GCC ?= gcc
NVC ?= nvc
CLANG ?= $(or $(call found,clang-21 clang-20 clang-19 clang),clang)
CLANG_LIBRARIES = $(abspath $(shell $(CLANG) -print-resource-dir)/../..)
CLANG_TOOLS = $(if $(CLANG_CUDA),$(abspath $(CLANG_CUDA))/bin/)
CUDA_RELEASE = $(shell $(CLANG_TOOLS)ptxas --version 2>/dev/null | sed -n 's/.*release \([0-9]*\).*/\1/p')
CLANG_RELEASE = $(firstword $(subst ., ,$(shell $(CLANG) -dumpversion)))
GPU ?= $(or $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null \
	| sed -n '1s/^\([0-9]*\)\.\([0-9]\)$$/sm_\1\2/p'),sm_80)

absent = $(if $(call found,$(firstword $(1))),,$(1) is not on PATH)
LACK_nvc = $(call absent,$(NVC))
LACK_gcc = $(or $(call absent,$(GCC)),$(if $(ON_HOST),,$(LACK_gcc_offloading)))
LACK_gcc_offloading = $(if $(wildcard $(shell $(GCC) -print-prog-name=accel/nvptx-none/mkoffload)),,\
	$(GCC) has no compiler for NVIDIA GPUs (Debian's package is gcc-offload-nvptx))
LACK_clang = $(or $(if $(filter openacc,$(TARGET)),clang does not take OpenACC),$(call absent,$(CLANG)),\
	$(if $(ON_HOST),,$(LACK_clang_release)),\
	$(if $(wildcard $(CLANG_LIBRARIES)/$(if $(ON_HOST),libomp.so,libomptarget.so)),,\
		$(CLANG) has no OpenMP runtime (Debian's package is libomp-$(CLANG_RELEASE)-dev)),\
	$(if $(ON_HOST),,$(or $(LACK_clang_cuda),$(LACK_clang_macro))))
LACK_clang_release = $(if $(filter 6 7 8 9 10 11 12 13 14,$(CLANG_RELEASE)),\
	$(CLANG) is release $(CLANG_RELEASE) and ignores --offload-arch (CLANG=clang-19 names a later one))
LACK_clang_macro = $(if $(OPENMP),,$(if $(shell grep -rlw _OPENMP src),\
	$(CLANG) cannot offload without _OPENMP and the port was planned without the code that tests it (port again with -fopenmp among the flags)))
# With CUDA 13's tools, clang 19 builds a program that never leaves the host.
LACK_clang_cuda = $(if $(CUDA_RELEASE),$(if $(filter 19-13,$(CLANG_RELEASE)-$(CUDA_RELEASE)),\
	$(CLANG) needs CUDA 12's ptxas and nvlink and finds 13's (CLANG_CUDA=DIR names another toolkit)),\
	$(CLANG) finds no ptxas (CLANG_CUDA=DIR names a CUDA toolkit))

# GCC's offloading of OpenMP is slow, so clang comes first.
CANDIDATES = $(if $(ON_HOST),gcc clang nvc,nvc $(if $(filter openmp,$(TARGET)),clang) gcc)
ABLE = $(foreach name,$(CANDIDATES),$(if $(strip $(LACK_$(name))),,$(name)))
OTHER_WAY = $(if $(ON_HOST),,. `make emulated` checks the port with plain GCC and no GPU)
NONE_ABLE = no compiler here can build this $(TARGET) port$(if $(ON_HOST),, for a GPU): \
	$(foreach name,$(CANDIDATES),$(strip $(LACK_$(name)));) install one, or build elsewhere$(OTHER_WAY)
CHOSEN = $(if $(COMPILER),$(ASKED_FOR),$(or $(firstword $(ABLE)),$(LAST_RESORT),$(error $(NONE_ABLE))))
# A plain `make` still gives a program that works. A check needs the real one.
all: LAST_RESORT = $(if $(ON_HOST)$(call absent,$(GCC)),,$(warning $(NONE_ABLE))$(warning \
	building ./program with $(GCC) to run on the CPU alone)host)
ASKED_FOR = $(if $(filter-out gcc clang nvc,$(COMPILER)),$(error COMPILER must be gcc, clang or nvc),\
	$(if $(strip $(LACK_$(COMPILER))),$(error $(strip $(LACK_$(COMPILER)))$(OTHER_WAY)),$(COMPILER)))

# ---- How each is driven. -g lets the checker tell which loop a kernel came from. ----

DRIVER_gcc = $(GCC)
FLAGS_gcc = -f$(FAMILY) -g $(UNDEFINED) $(VARIANT_CFLAGS) $(if $(ON_HOST),-foffload=disable,$(OFFLOAD_gcc))
OFFLOAD_gcc = -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 -foffload-options=-lm \
	-foffload-options=-latomic -foffload-options=-g0 -fno-stack-protector -fcf-protection=none -no-pie
DRIVER_host = $(GCC)
FLAGS_host = -f$(FAMILY) -foffload=disable $(UNDEFINED)
DRIVER_clang = LIBRARY_PATH='$(CLANG_LIBRARIES)'"$${LIBRARY_PATH:+:$$LIBRARY_PATH}" \
	$(if $(CLANG_TOOLS),PATH='$(CLANG_TOOLS)':"$$PATH") $(CLANG)
FLAGS_clang = -fopenmp $(filter-out $(if $(ON_HOST),,-U_OPENMP),$(UNDEFINED)) $(VARIANT_CFLAGS) \
	-Wno-error=implicit-int -Wno-error=implicit-function-declaration \
	$(if $(ON_HOST),,--offload-arch=$(GPU) $(if $(CLANG_CUDA),--cuda-path='$(abspath $(CLANG_CUDA))'))
LIBRARIES_clang = -L$(CLANG_LIBRARIES) -Wl,-rpath,$(CLANG_LIBRARIES)
DRIVER_nvc = $(NVC)
FLAGS_nvc = $(if $(filter openacc,$(TARGET)),-acc=gpu,-mp=$(if $(ON_HOST),multicore,gpu)) \
	$(filter -U%,$(UNDEFINED)) $(if $(filter -strict,$(VARIANT)),-Kieee -Mnofma)

# The port was planned from the text that the compiler sees without these macros.
UNDEFINED = $(if $(OPENMP),,-U_OPENMP) -U_OPENACC -Wno-unknown-pragmas

# Each way of building has a folder of its own. WAY is set by the rules for the programs.
WAY = original
BUILD = build/$(WAY)$(VARIANT)
SETTINGS = Makefile sources.mk target.mk
include sources.mk

ifeq ($(WAY),original)
TREE = original
HOST_FLAGS = $(VARIANT_CFLAGS)
else ifeq ($(WAY),emulated)
TREE = src
override CC = $(GCC)
HOST_FLAGS = -f$(FAMILY) -g -foffload=disable $(UNDEFINED) $(VARIANT_CFLAGS)
DEVICE = $(BUILD)/sizes.o $(if $(ON_HOST),,$(BUILD)/launches.o $(BUILD)/libgomp-plugin-nvptx.so.1)
WRAPPED = -Wl,--wrap=GOACC_parallel_keyed,--wrap=GOMP_target_ext,--no-as-needed
LIBRARIES = $(if $(ON_HOST),,-Wl,-rpath,'$$ORIGIN/$(BUILD)')
else
TREE = src
override CC = $(DRIVER_$(WAY))
HOST_FLAGS = $(FLAGS_$(WAY))
LIBRARIES = $(LIBRARIES_$(WAY))
endif

program$(VARIANT): FORCE
	@$(MAKE) --no-print-directory WAY=$(strip $(CHOSEN)) NAME=$@ link
program-emulated$(VARIANT): FORCE
	@$(MAKE) --no-print-directory WAY=emulated NAME=$@ link
program-original$(VARIANT): FORCE
	@$(MAKE) --no-print-directory WAY=original NAME=$@ link

link: $(BUILD)/program $(BUILD)/kernels
	@cp $< $(NAME)
	@cp $(BUILD)/kernels $(NAME).kernels
	@$(if $(filter host,$(WAY)),rm -f,$(SOURCE_SUMS) >) $(NAME).sum

$(BUILD)/program: $(OBJECTS:%=$(BUILD)/$(TREE)/%) $(DEVICE)
	$(CC) $(LDFLAGS) $(HOST_FLAGS) $(WRAPPED) $^ -o $@ $(LDLIBS) $(LIBRARIES)

# For the checker: the address, the name and the place of each function that GCC made of a directive.
$(BUILD)/kernels: $(BUILD)/program
	@printf 'compiler\t%s\n' $(WAY) > $@
	@nm $< | grep '\._omp_fn\.' | while read -r address _ name; do \
		printf 'kernel\t%s\t%s\t%s\n' "$$address" "$$name" "$$(addr2line -s -i -e $< "$$address" | tail -n 1)"; done >> $@

$(addprefix $(BUILD)/,sizes.o launches.o device.o queues.o): $(BUILD)/%.o: emulation/%.c
	@mkdir -p $(@D)
	$(CC) -fPIC -c $< -o $@

$(BUILD)/libgomp-plugin-nvptx.so.1: $(BUILD)/device.o $(BUILD)/queues.o
	$(CC) -shared -Wl,-soname,$(@F) $^ -o $@

clean:
	rm -rf build program program-* program.* *.sum

include check/check.mk

# A check reuses the program that is there, unless another compiler is asked for.
current: same-compiler
same-compiler:
	@$(if $(COMPILER),grep -qsx 'compiler.$(COMPILER)' program$(VARIANT).kernels || rm -f program$(VARIANT))
