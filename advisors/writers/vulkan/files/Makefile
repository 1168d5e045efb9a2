# make                    builds ./program, for any Vulkan device
# make emulated           builds ./program-emulated, which runs the same shaders on the CPU, by Mesa's lavapipe
# make original           builds ./program-original, from the unedited files
# make strict             builds ./program-strict: no fused multiply-add, and sums in the source's order
# make link.flags         builds the kernels for another build, whose link command then ends with @link.flags
# make check ARGS='...'   compares the port with the original and times both; check/check.mk has its options

GLSLC = glslc
# No -O: the driver optimises, and the runtime tells which products may be fused from the code as it was written.
GLSLCFLAGS = --target-env=vulkan1.2
# Launchers need nothing of C++'s library, and compile much faster without its headers.
LAUNCHER_FLAGS = -O1 -std=c++14 -w -nostdinc++ -fno-exceptions -fno-rtti -fno-threadsafe-statics

BUILD = build/objects$(VARIANT)
SPIRV = build/spirv
SETTINGS = Makefile sources.mk kernels.mk
LW_DIR = runtime
LW_BUILD = $(BUILD)/runtime
LW_CFLAGS = $(filter -DLW_%,$(VARIANT_CXXFLAGS))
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
SHARED_OBJECTS = $(KERNELS:%=$(BUILD)/launchers/%.o) $(LW_CORE:%=$(LW_BUILD)/lw_%.o) \
	$(patsubst %,$(LW_BUILD)/vulkan_%.o,commands memory passes records shaders spirv) $(BUILD)/probe.o
VULKAN_OBJECTS = $(SHARED_OBJECTS) $(LW_BUILD)/vulkan_context.o
EMULATED_OBJECTS = $(SHARED_OBJECTS) $(LW_BUILD)/vulkan_emulated.o

program$(VARIANT): $(VULKAN_OBJECTS) $(HOST_OBJECTS)
program-emulated$(VARIANT): $(EMULATED_OBJECTS) $(HOST_OBJECTS)
program$(VARIANT) program-emulated$(VARIANT):
	$(CC) $(LDFLAGS) $^ -o $@ $(LDLIBS) $(LW_EMULATED_LINK)
	$(RECORD_SOURCES)

program-original$(VARIANT): $(OBJECTS:%=$(BUILD)/original/%)
	$(CC) $(LDFLAGS) $^ -o $@ $(LDLIBS) $(VARIANT_CFLAGS)
	$(RECORD_SOURCES)

link.flags: $(VULKAN_OBJECTS)
link-emulated.flags: $(EMULATED_OBJECTS)
link.flags link-emulated.flags:
	@for object in $^; do printf '%s/%s\n' "$$PWD" $$object; done | sed 's/[[:space:]"\\'\'']/\\&/g' > $@
	@echo $(LW_EMULATED_LINK) >> $@

# glslc is slow to start, so one run compiles all of a file's shaders, into lists of numbers that its launchers
# include. Those that add reals atomically get a second form, for the devices that do so in one step.
COMPILE_SHADERS = $(GLSLC) $(GLSLCFLAGS) -mfmt=num -c
SEARCH_SHADERS = $(wildcard runtime/vulkan/lw_*.comp)
.SECONDEXPANSION:
.PRECIOUS: $(SPIRV)/%/compiled
$(SPIRV)/%/compiled: $$(wildcard kernels/%/*.comp) $$(if $$(wildcard kernels/%/*_positions*.comp),$(SEARCH_SHADERS)) \
		runtime/vulkan/probe.comp $(wildcard runtime/vulkan/*.glsl) $(SETTINGS) | toolkit
	@mkdir -p $(@D)/adding
	cd $(@D) && $(COMPILE_SHADERS) -I ../../../runtime/vulkan $(addprefix ../../../,$(filter %.comp,$^))
	@cd $(@D)/adding && adding=$$(grep -lx '.define LW_ADDS_REALS' $(addprefix ../../../../,$(filter %.comp,$^))); \
		[ -z "$$adding" ] || $(COMPILE_SHADERS) -DLW_ADDING -I ../../../../runtime/vulkan $$adding
	@touch $@

$(BUILD)/launchers/%.o: kernels/%.cpp $(SPIRV)/%/compiled $(wildcard runtime/lw* runtime/vulkan/*.h*)
	@mkdir -p $(@D)
	$(CXX) $(LAUNCHER_FLAGS) -I$(LW_DIR) -iquote $(SPIRV) -iquote $(SPIRV)/$* -c $< -o $@ $(VARIANT_CXXFLAGS)

# The runtime is the same in every port, so ccache, where there is one, saves most of the build.
CCACHE := $(shell command -v ccache)
$(LW_BUILD)/%.o $(BUILD)/probe.o: CC := $(CCACHE) $(CC)
COMPILE_RUNTIME = $(CC) -std=gnu11 -D_GNU_SOURCE -O2 $(LW_CFLAGS) -c $< -o $@
RUNTIME_HEADERS = $(wildcard $(LW_DIR)/*.h $(LW_DIR)/vulkan/*.h)

$(LW_BUILD)/vulkan_%.o: $(LW_DIR)/vulkan/%.c $(RUNTIME_HEADERS) | $(LW_BUILD) toolkit
	$(COMPILE_RUNTIME)

$(LW_BUILD)/vulkan_emulated.o: $(LW_DIR)/vulkan/context.c $(RUNTIME_HEADERS) | $(LW_BUILD) toolkit
	$(COMPILE_RUNTIME) -DLW_EMULATED

$(BUILD)/probe.o: $(SPIRV)/probe.c
	@mkdir -p $(@D)
	$(COMPILE_RUNTIME) -I$(LW_DIR)

$(SPIRV)/probe.c: $(SPIRV)/$(firstword $(KERNELS) none)/compiled
	@{ echo '#include "vulkan/lw_vulkan.h"'; echo 'static const unsigned words[] = {'; cat $(<D)/probe.comp.spv; \
		echo '};'; echo 'const lw_code lw_vk_probe = {words, sizeof words / sizeof *words};'; } > $@

$(LW_BUILD)/lw_support.o: kernels.mk
$(HOST_OBJECTS): lw_port.h runtime/lw.h

toolkit:
	@command -v $(firstword $(GLSLC)) >/dev/null || { \
		echo "$(GLSLC) was not found. Install it (Debian's package is glslc) or the Vulkan SDK, or give GLSLC=PATH."; \
		exit 1; } >&2
	@echo '#include <vulkan/vk_platform.h>' | $(CC) -E - >/dev/null 2>&1 || { \
		echo "Vulkan's headers were not found. Install them (Debian's package is libvulkan-dev) or the Vulkan SDK."; \
		exit 1; } >&2

clean:
	rm -rf build program program-* *.sum link*.flags

# CUPTI sees nothing of Vulkan.
CHECK_RECORDER =
include check/check.mk
