# Builds the runtime. A port's Makefile sets LW_DIR (this folder), LW_BUILD (for objects) and NVCC, includes
# this file after its first rule, and then
#
#   for the GPU     compiles .cu files with $(NVCC) $(LW_CUDA_FLAGS),
#                   and links them by $(NVCC) with $(LW_CUDA_OBJECTS) $(LW_CUDA_LINK);
#   to emulate it   compiles them with $(CXX) $(LW_EMULATED_FLAGS),
#                   and links them by $(CXX) with $(LW_EMULATED_OBJECTS) $(LW_EMULATED_LINK).
#
# Add -DLW_ALWAYS_WANTED to LW_CFLAGS if no launcher tests its size: the device then starts with the program.
# Add -DLW_STARTUP_PAID to it for a build that behaves as with LW_START=early.
# Add -DLW_STRICT to it for a build that behaves as with LW_STRICT=1.

LW_WRAPPED = malloc calloc realloc reallocarray free posix_memalign aligned_alloc memalign valloc \
	strdup strndup getdelim __getdelim main exit atexit

LW_CORE = alarms allocations allocators arrays bins choice colouring fitting foresight geometry guards hooks intervals \
	marks neighbours pool products reach report residency retreat rows run shadow startup support sweeps \
	tolls transfers trials workspace
LW_CUDA_OBJECTS = $(patsubst %,$(LW_BUILD)/lw_%.o,$(LW_CORE) graphs cuda_device cuda_copies) \
	$(LW_MORE_OBJECTS)
LW_EMULATED_OBJECTS = $(patsubst %,$(LW_BUILD)/lw_%.o,$(LW_CORE) graphs emulated_device emulated_threads \
	emulated_races) $(LW_MORE_OBJECTS)

LW_CUDA_FLAGS = -I$(LW_DIR)
LW_CUDA_LINK = $(patsubst %,-Xlinker --wrap=%,$(LW_WRAPPED)) -lpthread -ldl -lm $(LW_MORE_LINK)

# -fsanitize=thread makes each load and store call emulated_races.c. The sanitizer's own library is not linked.
LW_EMULATED_FLAGS = -x c++ -I$(LW_DIR) -fsanitize=thread -fno-exceptions -fno-threadsafe-statics -fno-strict-aliasing \
	-Wno-unknown-pragmas
LW_EMULATED_LINK = $(patsubst %,-Xlinker --wrap=%,$(LW_WRAPPED)) -lpthread -ldl -lm $(LW_MORE_LINK)

$(LW_BUILD)/lw_cuda_%.o: $(LW_DIR)/cuda_%.c $(wildcard $(LW_DIR)/*.h) | $(LW_BUILD)
	$(NVCC) -D_GNU_SOURCE -O2 -c $< -o $@

$(LW_BUILD)/lw_%.o: $(LW_DIR)/%.c $(wildcard $(LW_DIR)/*.h) | $(LW_BUILD)
	$(CC) -std=gnu11 -D_GNU_SOURCE -O2 $(LW_CFLAGS) -c $< -o $@

$(LW_BUILD):
	@mkdir -p $@
