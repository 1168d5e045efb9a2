/* Writes what a port's runtime would: $STATISTICS, or that the one region ran three times. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((destructor)) static void write_statistics(void)
{
    const char *given = getenv("STATISTICS");
    FILE *out = fopen(getenv("LW_STATS"), "w");
    fputs(given ? given : "device\temulation\nregion\tport.c:1\t3\t3\t0\t-\t8\t8\nchecked\t3\n", out);
    fclose(out);
}
