# What a live session adds to a port. loopwright puts these files in build/live/runtime, and runs
#
#     make -f Makefile -f build/live/runtime/live.mk live-cuda, or live-emulated
#
# The port's own objects are used as they are, and its own programs are not touched.

LIVE = build/live
LIVE_SOURCE = $(LIVE)/runtime
LIVE_HEADERS = $(wildcard $(LIVE_SOURCE)/*.h $(LW_DIR)/*.h) $(LIVE_SOURCE)/live.mk
LIVE_CFLAGS = -std=gnu11 -D_GNU_SOURCE -O2 -I$(LW_DIR)
LIVE_TOOLKIT = $(CHECK_CUPTI_FOLDERS:%=-I%/include)
LIVE_LIBRARIES = $(foreach folder,$(CHECK_CUPTI_FOLDERS),-L$(folder)/lib64 -Xlinker -rpath=$(folder)/lib64)

LIVE_WRAPPED = lw_begin lw_count_fallback lw_ready lw_in_blocks lw_before_launch lw_submit lw_keep_side_copies \
	lw_compare_side_copies
LIVE_HOLDING = $(patsubst %,$(LIVE)/objects/%.o,capturing channel comparing holding inspecting)
LIVE_HOLDING_LINK = $(patsubst %,-Xlinker --wrap=%,$(LIVE_WRAPPED)) -lstdc++
LIVE_WORKING = $(patsubst %,$(LIVE)/objects/%.o,channel worker)
LIVE_EMULATION = $(patsubst %,$(LIVE)/objects/%.o,emulated_races loaded_emulated)
LIVE_EXPORTS = -Xlinker --dynamic-list=$(LIVE_SOURCE)/exported.txt

.PHONY: live-cuda live-emulated live-compiler live-attempt live-attempt-by-nvcc live-whole-cuda live-whole-emulated
live-cuda: $(LIVE)/held-cuda $(LIVE)/worker-cuda live-compiler
live-emulated: $(LIVE)/held-emulated $(LIVE)/worker-emulated
live-compiler: $(LIVE)/compiler

$(LIVE)/held-cuda: $(filter-out %/lw_shadow.o,$(CUDA_OBJECTS)) $(LINKED_HOST_OBJECTS) $(LIVE_HOLDING) \
		$(patsubst %,$(LIVE)/objects/%.o,driver loaded_cuda)
	$(CC) $(LDFLAGS) $^ -o $@ $(LDLIBS) $(CUDA_LIBRARIES) $(LW_CUDA_LINK) $(LIVE_HOLDING_LINK)

$(LIVE)/held-emulated: $(filter-out %/lw_shadow.o %/lw_emulated_races.o,$(EMULATED_OBJECTS)) \
		$(LINKED_HOST_OBJECTS) $(LIVE_HOLDING) $(LIVE_EMULATION)
	$(CC) $(LDFLAGS) $^ -o $@ $(LDLIBS) $(LW_EMULATED_LINK) $(LIVE_HOLDING_LINK) $(LIVE_EXPORTS)

$(LIVE)/worker-cuda: $(LW_CUDA_OBJECTS) $(LIVE_WORKING) $(patsubst %,$(LIVE)/objects/%.o,driver loaded_cuda stopwatch)
	$(CC) $^ -o $@ $(CUDA_LIBRARIES) $(LIVE_LIBRARIES) $(LW_CUDA_LINK) -lstdc++

$(LIVE)/worker-emulated: $(filter-out %/lw_emulated_races.o,$(LW_EMULATED_OBJECTS)) $(LIVE_WORKING) \
		$(LIVE_EMULATION) $(LIVE)/objects/no_stopwatch.o
	$(CC) $^ -o $@ $(LW_EMULATED_LINK) -Xlinker --wrap=lw_array_at $(LIVE_EXPORTS)

$(LIVE)/compiler: $(patsubst %,$(LIVE)/objects/%.o,channel compiler rtc)
	$(CC) $^ -o $@ $(LIVE_LIBRARIES) -lnvrtc -ldl

$(patsubst %,$(LIVE)/objects/%.o,driver loaded_cuda rtc stopwatch): LIVE_CFLAGS += $(LIVE_TOOLKIT)
$(LIVE)/objects/comparing.o: $(LW_DIR)/shadow.c

$(LIVE)/objects/%.o: $(LIVE_SOURCE)/%.c $(LIVE_HEADERS)
	@mkdir -p $(@D)
	$(CCACHE) $(CC) $(LIVE_CFLAGS) -c $< -o $@

$(LIVE)/objects/no_stopwatch.o: $(LIVE_SOURCE)/stopwatch.c $(LIVE_HEADERS)
	@mkdir -p $(@D)
	$(CCACHE) $(CC) $(LIVE_CFLAGS) -DLW_EMULATED -c $< -o $@

$(LIVE)/objects/emulated_races.o: $(LW_DIR)/emulated_races.c $(LIVE_HEADERS)
	@mkdir -p $(@D)
	$(CCACHE) $(CC) $(LIVE_CFLAGS) -DLW_LIVE -c $< -o $@

# An attempt on the emulation. Its path, less .cu, is in the environment.
live-attempt:
	@$(CXX) $(EMULATED_CXXFLAGS) $(LW_EMULATED_FLAGS) -I$(LIVE_SOURCE) -Ikernels -fPIC -fvisibility=hidden \
		-c "$$LW_ATTEMPT.cu" -o "$$LW_ATTEMPT.o"
	@$(CXX) -shared "$$LW_ATTEMPT.o" -o "$$LW_ATTEMPT.bin"

# The same for a GPU, if NVRTC cannot compile the kernel.
live-attempt-by-nvcc:
	@$(NVCC) $(NVCCFLAGS) -w $(LW_CUDA_FLAGS) -I$(LIVE_SOURCE) -Ikernels -cubin "$$LW_ATTEMPT.cu" -o "$$LW_ATTEMPT.bin"

# The kernel's file with an edit in it, before that is kept.
live-whole-cuda: PORTABLE_ARCH = -arch=sm_90
live-whole-cuda:
	@$(NVCC) $(NVCCFLAGS) -w $(LW_CUDA_FLAGS) -Ikernels -c "$$LW_ATTEMPT.cu" -o "$$LW_ATTEMPT.o"

live-whole-emulated:
	@$(CXX) $(EMULATED_CXXFLAGS) $(LW_EMULATED_FLAGS) -Ikernels -fsyntax-only "$$LW_ATTEMPT.cu"
