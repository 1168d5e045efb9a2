# A port written by hand, to drive the runtime alone:  make -C HERE BUILD=FOLDER emulated|gpu
LW_DIR = ../../../src/runtime
LW_BUILD = $(BUILD)
LW_CFLAGS = -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -g $(if $(SANITIZE),$(SANITIZING))
# $SANITIZE holds the sanitizers' flags. AddressSanitizer cannot follow the emulation's threads from stack to stack.
SANITIZING = $(SANITIZE) --param=asan-stack=0 -O0
NVCC = nvcc
ARCH = -arch=sm_90
HEADERS = launchers.h $(wildcard $(LW_DIR)/*.h $(LW_DIR)/*.cuh)

emulated: $(BUILD)/emulated
gpu: $(BUILD)/gpu
include $(LW_DIR)/runtime.mk

$(BUILD)/scenarios.o: scenarios.c $(HEADERS)
	$(CC) -O1 -g -Wall -Wextra -Werror -I$(LW_DIR) -c $< -o $@
$(BUILD)/emulated.o: launchers.cu $(HEADERS)
	$(CXX) -O1 -g -Wall -Werror $(LW_EMULATED_FLAGS) -c $< -o $@
$(BUILD)/gpu.o: launchers.cu $(HEADERS)
	$(NVCC) $(ARCH) -Werror all-warnings $(LW_CUDA_FLAGS) -c $< -o $@
$(BUILD)/emulated: $(BUILD)/scenarios.o $(BUILD)/emulated.o $(LW_EMULATED_OBJECTS)
	$(CXX) $(SANITIZE) $^ $(LW_EMULATED_LINK) -o $@
$(BUILD)/gpu: $(BUILD)/scenarios.o $(BUILD)/gpu.o $(LW_CUDA_OBJECTS)
	$(NVCC) $(ARCH) $^ $(LW_CUDA_LINK) -o $@
