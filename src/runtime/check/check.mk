# make check ARGS='...'   compares the port with the original, times both, and writes results.json
#     EMULATED=1          on the emulation, with no GPU
#     STRICT=1            with no fused multiply-add, and sums in the source's order
#     INPUT=FILE          the programs' standard input; the default is make's own
#     WORKDIR=DIR         where their files are; the default is the folder in which make was started
#     CHECK_OPTIONS=...   --timeout SECONDS, --tolerance RELATIVE, --ignore REGEX, --untimed
# make check-build        builds what that needs, for a machine that has a GPU and no compilers
# make tune ARGS='...'    tries the variants in check/variants, builds the best as program-tuned, and writes
#                         tuning.json. It takes the same settings as check, and
#     BUDGET=SECONDS      the time that it may take; the default is 300
#
# The port's Makefile includes this last. It has rules for program$(VARIANT), program-emulated$(VARIANT) and
# program-original$(VARIANT), which use the VARIANT_ flags below and end with $(RECORD_SOURCES).

CHECK_SOURCE := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
CHECK_BUILD := build/check
CHECK_TOOLS := $(CHECK_BUILD)/lw-check $(CHECK_BUILD)/preload.so $(CHECK_BUILD)/launches.so
CHECK_RECORDER ?= $(CHECK_BUILD)/cupti.so
CHECK_CC ?= cc
CHECK_CFLAGS := -std=gnu11 -D_GNU_SOURCE
RESULTS ?= $(if $(filter tune,$@),tuning.json,results.json)
WORKDIR ?= $(or $(value PWD),.)

# A program that prints __TIME__ must print the same in each of its builds.
SOURCE_DATE_EPOCH ?= $(shell stat -c %Y $(CHECK_SOURCE)/check.mk)
export SOURCE_DATE_EPOCH := $(SOURCE_DATE_EPOCH)

# Other ways to round. A difference that they cause in the original is not held against the port.
ifeq ($(VARIANT),-strict)
VARIANT_CFLAGS = -ffp-contract=off -fno-fast-math -DLW_STRICT
VARIANT_CXXFLAGS = -ffp-contract=off -DLW_STRICT
VARIANT_NVCCFLAGS = --fmad=false -DLW_STRICT
else ifeq ($(VARIANT),-fused)
VARIANT_CFLAGS = -O2 -march=native -ffp-contract=fast
else ifeq ($(VARIANT),-regrouped)
VARIANT_CFLAGS = -O3 -march=native -fassociative-math -freciprocal-math -fno-signed-zeros -fno-trapping-math
else ifeq ($(VARIANT),-wide)
VARIANT_CFLAGS = -O2 -fno-tree-vectorize -mfpmath=387 -fexcess-precision=fast
endif

# Copying a folder loses its times, so a binary is known to be current by the sums of its sources, kept beside it.
SOURCE_SUMS = find . -path ./build -prune -o -type f \( -name '*.[chi]' -o -name '*.cu' -o -name '*.cuh' \
	-o -name '*.comp' -o -name '*.glsl' -o -name '*.[ch]pp' \
	-o -name '*.inc' -o -name '*.def' -o -name '*.mk' -o -name Makefile \) -print0 \
	| LC_ALL=C sort -z | xargs -0 sha256sum
RECORD_SOURCES = @$(SOURCE_SUMS) > $@.sum

.PHONY: check check-build check-tools tune tune-tools current source-sum

CHECK_WORDS = --workdir "$$LW_WORKDIR" --results "$$LW_RESULTS" $(if $(EMULATED),--emulated) \
	$(if $(STRICT),--strict) $(if $(INPUT),--input "$$LW_INPUT") $(CHECK_OPTIONS) -- $(ARGS)

check: check-tools
	@$(CHECK_BUILD)/lw-check $(CHECK_WORDS)
	@echo "Wrote $$LW_RESULTS, for loopwright import." >&2
tune: tune-tools
	@$(CHECK_BUILD)/lw-tune $(if $(BUDGET),--budget "$$LW_BUDGET") $(CHECK_WORDS)
tune: export LW_BUDGET = $(BUDGET)
check tune: export LW_WORKDIR = $(WORKDIR)
check tune: export LW_RESULTS = $(RESULTS)
check tune: export LW_INPUT = $(if $(filter /%,$(firstword $(INPUT))),,$(WORKDIR)/)$(INPUT)

tune-tools: check-tools
	@$(MAKE) -s $(CHECK_BUILD)/lw-tune

check-build: check-tools
	@$(MAKE) --no-print-directory current WANTED='program program-original'
	-@$(MAKE) --no-print-directory current WANTED=$(CHECK_RECORDER)

# Edits to the port do not make these stale.
check-tools:
	@sum=$$(cat $(CHECK_SOURCE)/*.[ch] | sha256sum); \
	if [ "$$sum" != "$$(cat $(CHECK_BUILD)/tools.sum 2>/dev/null)" ] || [ ! -x $(CHECK_BUILD)/lw-check ]; then \
		$(MAKE) -s -B $(CHECK_TOOLS) && echo "$$sum" > $(CHECK_BUILD)/tools.sum; fi

# Builds those of $(WANTED) that were not built from these sources. A changed source may look older than its
# object, so it is touched.
current:
	@for wanted in $(WANTED); do \
		if [ -x $$wanted ] && $(SOURCE_SUMS) | cmp -s - $$wanted.sum; then continue; fi; \
		if [ -f $$wanted.sum ]; then \
			$(SOURCE_SUMS) | grep -vxFf $$wanted.sum | cut -c67- | xargs -r -d '\n' touch -c; fi; \
		rm -f $$wanted; $(MAKE) --no-print-directory $$wanted || exit; done

source-sum:
	@$(SOURCE_SUMS) | sha256sum

CHECK_PARTS := activity compare fields gpu json judge limits observed options process scratch summary support trial

# Every port builds the checker, so only the files that see each byte of output are worth optimising.
$(CHECK_BUILD)/compare.o $(CHECK_BUILD)/fields.o $(CHECK_BUILD)/cupti.so: CHECK_CFLAGS += -O1

$(CHECK_BUILD):
	@mkdir -p $@

$(CHECK_BUILD)/%.o: $(CHECK_SOURCE)/%.c | $(CHECK_BUILD)
	$(CHECK_CC) $(CHECK_CFLAGS) -fPIC -c $< -o $@

TUNE_OBJECTS := $(patsubst %,$(CHECK_BUILD)/%.o,search tune variants)
$(TUNE_OBJECTS): $(CHECK_BUILD)/tools.sum
$(CHECK_BUILD)/lw-tune: $(TUNE_OBJECTS)
$(CHECK_BUILD)/lw-check: $(CHECK_BUILD)/main.o $(CHECK_BUILD)/results.o
$(CHECK_BUILD)/lw-check $(CHECK_BUILD)/lw-tune: $(CHECK_PARTS:%=$(CHECK_BUILD)/%.o)
	$(CHECK_CC) $^ -o $@ -lm -ldl

$(CHECK_BUILD)/preload.so: $(CHECK_BUILD)/preload_files.o $(CHECK_BUILD)/preload_clock.o
	$(CHECK_CC) -shared $^ -o $@ -ldl

$(CHECK_BUILD)/launches.so: $(CHECK_BUILD)/preload_launches.o
	$(CHECK_CC) -shared $^ -o $@ -ldl

$(CHECK_BUILD)/maths.so: $(CHECK_SOURCE)/preload_maths.c | $(CHECK_BUILD)
	$(CHECK_CC) $(CHECK_CFLAGS) -O1 -fPIC -shared $< -o $@ -ldl
	$(RECORD_SOURCES)

# The nvcc on PATH may be a script that stands far from the toolkit, so it is asked where that is.
CHECK_CUDA = $(or $(CUDA_HOME),$(shell $(or $(NVCC),nvcc) --dryrun any.o 2>&1 | sed -n 's/^.. TOP=//p'))
CHECK_CUPTI_FOLDERS = $(CHECK_CUDA) $(CHECK_CUDA)/extras/CUPTI /usr/local/cuda

$(CHECK_BUILD)/cupti.so: $(CHECK_SOURCE)/cupti.c
	@mkdir -p $(@D)
	$(CHECK_CC) $(CHECK_CFLAGS) -fPIC -shared $< -o $@ $(CHECK_CUPTI_FOLDERS:%=-I%/include) \
		$(foreach folder,$(CHECK_CUPTI_FOLDERS),-L$(folder)/lib64 -Xlinker -rpath=$(folder)/lib64) \
		-lcupti -lpthread -ldl
	$(RECORD_SOURCES)
