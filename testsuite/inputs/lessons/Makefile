# Builds the lessons' code, which test_lessons.py gathers into BUILD/lessons.c and BUILD/lessons.cu.
LW_DIR = ../../../src/runtime
LW_BUILD = $(BUILD)
SOUND = -Werror=implicit-function-declaration -Werror=return-type -I.

$(BUILD)/c: $(BUILD)/lessons.c driver.c
	$(CC) -std=gnu11 $(SOUND) -fsanitize=address $^ -lm -o $@

include $(LW_DIR)/runtime.mk

$(BUILD)/emulated.o: $(BUILD)/emulated.cu
	$(CXX) -I. $(LW_EMULATED_FLAGS) -c $< -o $@
$(BUILD)/driver.o: driver.c
	$(CC) -c $< -o $@
$(BUILD)/emulated: $(BUILD)/emulated.o $(BUILD)/driver.o $(LW_EMULATED_OBJECTS)
	$(CXX) $^ $(LW_EMULATED_LINK) -o $@

$(BUILD)/gpu.o: $(BUILD)/lessons.cu
	nvcc -I. -arch=sm_90 -c $< -o $@
