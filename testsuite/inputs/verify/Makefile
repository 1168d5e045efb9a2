# A stand-in for a port, in which the tests choose both programs: original.c and port.c. Neither has a kernel,
# so statistics.c reports for the runtime. Built with -strict, the port has LW_STRICT defined.
program-original$(VARIANT): original.c
	cc -w -O1 $< -o $@ -lm $(VARIANT_CFLAGS)
	$(RECORD_SOURCES)

program$(VARIANT) program-emulated$(VARIANT): port.c statistics.c
	cc -w -O1 -DPORT $^ -o $@ -lm -ldl $(VARIANT_CFLAGS)
	$(RECORD_SOURCES)

include check/check.mk
