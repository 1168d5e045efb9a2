# make                    builds ./program, for the GPU
# make emulated           builds ./program-emulated, which runs the same kernels on the CPU and needs no CUDA
# make original           builds ./program-original, from the unedited files
# make strict             builds ./program-strict: no fused multiply-add, and sums in the source's order
# make link.flags         builds the kernels for another build, whose link command then ends with @link.flags
# make check ARGS='...'   compares the port with the original and times both; check/check.mk has its options
# make tune ARGS='...'    times the port's variants, and builds the fastest as ./program-tuned; likewise

NVCC = nvcc
NVCCFLAGS = -O3 -std=c++17 $(ARCH)
EMULATED_CXXFLAGS = -O1 -std=c++14 -w
# The GPU of this machine if it has one. Otherwise code for A100 and H100, and PTX for all from Turing on.
ARCH = $(if $(shell nvidia-smi -L 2>/dev/null | grep '^GPU'),-arch=native,$(PORTABLE_ARCH))
PORTABLE_ARCH = -arch=compute_75 -code=compute_75,sm_80,sm_90

BUILD = build/objects$(VARIANT)
SETTINGS = Makefile sources.mk kernels.mk
LW_DIR = runtime
LW_BUILD = $(BUILD)/runtime
LW_CFLAGS = $(filter -DLW_%,$(VARIANT_CXXFLAGS))
RUNTIME_HEADERS = $(wildcard runtime/lw*.h runtime/*.cuh)
# The edits move the original loops, and a short one that comes to lie across a cache line can take twice as long.
# GCC counts the head of a loop that is entered in its middle as a jump's target; clang has no flag for those.
ALIGNMENT = -falign-loops=32 $(if $(findstring clang,$(CC)),,-falign-jumps=32)
HOST_FLAGS = $(if $(filter src,$*),-idirafter .. $(ALIGNMENT)) $(VARIANT_CFLAGS)

.PHONY: all emulated original strict clean toolkit FORCE
.DELETE_ON_ERROR:
all: program$(VARIANT)
emulated: program-emulated$(VARIANT)
original: program-original$(VARIANT)
strict:
	$(MAKE) VARIANT=-strict
FORCE:

include sources.mk kernels.mk runtime/runtime.mk

HOST_OBJECTS = $(OBJECTS:%=$(BUILD)/src/%)
LINKED_HOST_OBJECTS = $(HOST_OBJECTS:%=%$(LINKED_AS))
CUDA_OBJECTS = $(KERNELS:%=$(BUILD)/cuda/%.o) $(LW_CUDA_OBJECTS)
EMULATED_OBJECTS = $(KERNELS:%=$(BUILD)/emulated/%.o) $(LW_EMULATED_OBJECTS)

# The program's own compiler links it, since only that knows its libraries. nvcc tells where CUDA's are.
CUDA_LIBRARIES = $(shell $(NVCC) --dryrun any.o 2>&1 | sed -n 's/^.. LIBRARIES=//p') -lcudart_static -lrt

program$(VARIANT): $(CUDA_OBJECTS) $(LINKED_HOST_OBJECTS)
	$(CC) $(LDFLAGS) $^ -o $@ $(LDLIBS) $(CUDA_LIBRARIES) $(LW_CUDA_LINK) -lstdc++
	$(RECORD_SOURCES)

program-emulated$(VARIANT): $(EMULATED_OBJECTS) $(LINKED_HOST_OBJECTS)
	$(CC) $(LDFLAGS) $^ -o $@ $(LDLIBS) $(LW_EMULATED_LINK) -lstdc++
	$(RECORD_SOURCES)

program-original$(VARIANT): $(OBJECTS:%=$(BUILD)/original/%)
	$(CC) $(LDFLAGS) $^ -o $@ $(LDLIBS) $(VARIANT_CFLAGS)
	$(RECORD_SOURCES)

RECORD_OBJECTS = for object in $^; do printf '%s/%s\n' "$$PWD" $$object; done | sed 's/[[:space:]"\\'\'']/\\&/g' > $@

link.flags: $(CUDA_OBJECTS)
	@$(RECORD_OBJECTS)
	@echo $(CUDA_LIBRARIES) $(LW_CUDA_LINK) -lstdc++ >> $@

link-emulated.flags: $(EMULATED_OBJECTS)
	@$(RECORD_OBJECTS)
	@echo $(LW_EMULATED_LINK) -lstdc++ >> $@

$(BUILD)/cuda/%.o: kernels/%.cu $(RUNTIME_HEADERS) $(SETTINGS)
	@mkdir -p $(@D)
	$(NVCC) $(NVCCFLAGS) $(LW_CUDA_FLAGS) -c $< -o $@ $(VARIANT_NVCCFLAGS)

$(BUILD)/emulated/%.o: kernels/%.cu $(RUNTIME_HEADERS) $(SETTINGS)
	@mkdir -p $(@D)
	$(CXX) $(EMULATED_CXXFLAGS) $(LW_EMULATED_FLAGS) -c $< -o $@ $(VARIANT_CXXFLAGS)

# The runtime is the same in every port, so ccache, where there is one, saves most of the build.
CCACHE := $(shell command -v ccache)
$(LW_BUILD)/%.o: CC := $(CCACHE) $(CC)

$(LW_BUILD)/lw_support.o: kernels.mk
$(HOST_OBJECTS): lw_port.h runtime/lw.h
$(filter-out $(EMULATED_OBJECTS),$(CUDA_OBJECTS)): | toolkit

toolkit:
	@command -v $(firstword $(NVCC)) >/dev/null || { \
		echo "$(NVCC) was not found. Install the CUDA toolkit or load its module, or give NVCC=/path/to/nvcc."; \
		echo "'make emulated' builds a program that needs neither CUDA nor a GPU."; exit 1; } >&2

clean:
	rm -rf build program program-* *.sum link*.flags

include check/check.mk
