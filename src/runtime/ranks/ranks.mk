# Makes a CUDA port one for several GPUs. MPICC names Open MPI's compiler, which is only asked for its flags.

MPICC = mpicc
OBJCOPY = objcopy
ask_mpi = $(or $(shell $(MPICC) --showme:$(1) 2>/dev/null),$(error $(MPICC) is not Open MPI's compiler. \
	Install Open MPI (Debian's package is libopenmpi-dev) or load its module, or give MPICC=/path/to/mpicc))

LW_RANK_PARTS = boxes exchange footprints once results runs sets shares sums world
LW_MORE_OBJECTS = $(patsubst %,$(LW_BUILD)/ranks_%.o,$(LW_RANK_PARTS))
LW_MORE_LINK = $(call ask_mpi,link)
LINKED_AS = .once.o

$(LW_BUILD)/ranks_%.o: $(LW_DIR)/ranks/%.c $(wildcard $(LW_DIR)/*.h $(LW_DIR)/ranks/*.h) | $(LW_BUILD)
	$(CC) -std=gnu11 -D_GNU_SOURCE -O2 $(LW_CFLAGS) -I$(LW_DIR) $(call ask_mpi,compile) -c $< -o $@

# The program's files, clocks and the like are used by the first rank only. objcopy cannot rename in -flto's code.
HOST_FLAGS += -fno-lto
%.o.once.o: %.o $(LW_DIR)/ranks/renamed.txt
	$(OBJCOPY) --redefine-sym fopen64=fopen --redefine-sym stat64=stat $< $@
	$(OBJCOPY) --redefine-syms=$(LW_DIR)/ranks/renamed.txt $@
