/* Compiles attempts with NVRTC, which needs no GPU. It stays, because NVRTC is slow only the first time. Its
 * arguments are options for NVRTC.
 *
 *     compile SOURCE OUTPUT KERNEL ARCHITECTURE      compiled SYMBOL, or failed; the messages are in "log" */
#include "channel.h"
#include "rtc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require_file(bool is_done, const char *name)
{
    if (is_done)
        return;
    perror(lw_session_file(name));
    exit(EXIT_FAILURE);
}

static char *read_file(const char *name)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = fopen(lw_session_file(name), "r");
    require_file(file && getdelim(&text, &size, '\0', file) >= 0 && fclose(file) == 0, name);
    return text;
}

static void write_file(const char *name, const char *bytes, size_t size)
{
    FILE *file = fopen(lw_session_file(name), "w");
    require_file(file && bytes && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, name);
}

static void compile(const lw_order *order, const char *const *options)
{
    char *source = read_file(order->fields[1]);
    lw_cubin cubin;
    const char *fault =
        lw_compile_cubin(source, order->fields[1], order->fields[3], order->fields[4], options, &cubin);
    if (fault) {
        fprintf(stderr, "%s\n", fault);
        exit(EXIT_FAILURE);
    }
    write_file("log", cubin.log, strlen(cubin.log));
    if (cubin.bytes) {
        write_file(order->fields[2], cubin.bytes, cubin.size);
        lw_answer("compiled\t%s", cubin.symbol);
    } else {
        lw_answer("failed");
    }
    lw_free_cubin(&cubin);
    free(source);
}

int main(int count, char **arguments)
{
    for (lw_order order;;) {
        lw_take_order(&order);
        compile(&order, (const char *const *)arguments + (count > 0));
    }
}
