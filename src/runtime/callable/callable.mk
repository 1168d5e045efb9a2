# Builds a port as a shared library: library-cuda.so, library-emulated.so, or from the original library-cpu.so.
.DEFAULT_GOAL = library-cuda.so

# Where the program would end, only its call does. Code that the functions never come to need not link.
HOST_FLAGS += -fPIC -fno-semantic-interposition -ffunction-sections -fdata-sections \
	-Dexit=lw_exit_call -Dabort=lw_abort_call -D__assert_fail=lw_fail_call
LW_CFLAGS = -fPIC
NVCCFLAGS += -Xcompiler -fPIC
EMULATED_CXXFLAGS += -fPIC -fvisibility=hidden
$(LW_BUILD)/lw_cuda_%.o: override NVCC += -Xcompiler -fPIC

# At the link, these would make the caller's whole process flush tiny reals to zero.
LDFLAGS := $(filter-out -Ofast -ffast-math -funsafe-math-optimizations,$(LDFLAGS))

CALLING = $(BUILD)/calls.o $(LW_BUILD)/callable_calling.o
LENDING = $(LW_BUILD)/callable_lending.o
SHARED = -shared -Wl,-z,defs,--gc-sections,--version-script=$(LW_DIR)/callable/exported.txt
# The runtime finds its own variables by a mark that the linker gives only to a program.
MARKS = -Wl,--defsym=__data_start=__bss_start

library-cuda.so: $(CUDA_OBJECTS) $(HOST_OBJECTS) $(CALLING) $(LENDING)
	$(CC) $(LDFLAGS) $(SHARED) $(MARKS) $^ -o $@ $(LDLIBS) $(CUDA_LIBRARIES) $(LW_CUDA_LINK) -lstdc++

library-emulated.so: $(EMULATED_OBJECTS) $(HOST_OBJECTS) $(CALLING) $(LENDING)
	$(CC) $(LDFLAGS) $(SHARED) $(MARKS) $^ -o $@ $(LDLIBS) $(LW_EMULATED_LINK) -lstdc++

library-cpu.so: $(OBJECTS:%=$(BUILD)/original/%) $(CALLING)
	$(CC) $(LDFLAGS) $(SHARED) $^ -o $@ $(LDLIBS)

program$(VARIANT) program-emulated$(VARIANT) program-original$(VARIANT): no-program
no-program:
	@echo "This port is a library, and has no program to run. Port a main that calls it, or run Python with LW_CHECK=1." >&2; exit 1

$(BUILD)/calls.o: calls.c runtime/callable/lw_callable.h
	@mkdir -p $(@D)
	$(CC) -O2 -fPIC -c $< -o $@

$(LW_BUILD)/callable_%.o: $(LW_DIR)/callable/%.c $(wildcard $(LW_DIR)/*.h $(LW_DIR)/callable/*.h) | $(LW_BUILD)
	$(CC) -std=gnu11 -D_GNU_SOURCE -O2 $(LW_CFLAGS) -I$(LW_DIR) -c $< -o $@
