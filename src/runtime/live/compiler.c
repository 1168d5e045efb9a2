/* Compiles attempts with NVRTC, which needs no GPU. It stays, because NVRTC is slow only the first time. Its
 * arguments are options for NVRTC.
 *
 *     compile SOURCE OUTPUT KERNEL ARCHITECTURE      compiled SYMBOL, or failed; the messages are in "log" */
#include "channel.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 32 };

/* NVRTC has these headers' functions built in, and not the headers. */
static const char *const header_names[] = {"math.h",   "stdlib.h", "string.h", "stdbool.h", "stddef.h",
                                           "stdint.h", "float.h",  "limits.h", "stdio.h",   "assert.h"};
enum { HEADER_COUNT = sizeof header_names / sizeof *header_names };

static void require(nvrtcResult result, const char *call)
{
    if (result == NVRTC_SUCCESS)
        return;
    fprintf(stderr, "%s failed: %s\n", call, nvrtcGetErrorString(result));
    exit(EXIT_FAILURE);
}
#define NVRTC(function, ...) require(function(__VA_ARGS__), #function)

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

static void write_log(nvrtcProgram program, nvrtcResult result)
{
    size_t size = 0;
    NVRTC(nvrtcGetProgramLogSize, program, &size);
    char *log = calloc(size + 1, 1);
    NVRTC(nvrtcGetProgramLog, program, log);
    const char *text = *log || result == NVRTC_SUCCESS ? log : nvrtcGetErrorString(result);
    write_file("log", text, strlen(text));
    free(log);
}

static void write_binary(nvrtcProgram program, const char *name)
{
    size_t size = 0;
    NVRTC(nvrtcGetCUBINSize, program, &size);
    char *binary = malloc(size);
    NVRTC(nvrtcGetCUBIN, program, binary);
    write_file(name, binary, size);
    free(binary);
}

static void compile(const lw_order *order, const char **options, int option_count)
{
    const char *headers[HEADER_COUNT], *kernel = order->fields[3], *symbol = NULL;
    for (int k = 0; k < HEADER_COUNT; k++)
        headers[k] = "#include \"lw_libc.cuh\"\n";
    char architecture[64];
    snprintf(architecture, sizeof architecture, "-arch=%s", order->fields[4]);
    options[option_count] = architecture;

    nvrtcProgram program;
    char *source = read_file(order->fields[1]);
    NVRTC(nvrtcCreateProgram, &program, source, order->fields[1], HEADER_COUNT, headers, header_names);
    NVRTC(nvrtcAddNameExpression, program, kernel);
    nvrtcResult result = nvrtcCompileProgram(program, option_count + 1, options);
    options[option_count] = NULL;
    write_log(program, result);
    if (result == NVRTC_SUCCESS) {
        write_binary(program, order->fields[2]);
        NVRTC(nvrtcGetLoweredName, program, kernel, &symbol);
        lw_answer("compiled\t%s", symbol);
    } else {
        lw_answer("failed");
    }
    NVRTC(nvrtcDestroyProgram, &program);
    free(source);
}

int main(int count, char **arguments)
{
    const char *options[MOST_OPTIONS + 1] = {"-std=c++17", "-default-device", "-w"};
    int option_count = 0;
    while (options[option_count])
        option_count++;
    for (int k = 1; k < count && option_count < MOST_OPTIONS; k++)
        options[option_count++] = arguments[k];
    for (lw_order order;;) {
        lw_take_order(&order);
        compile(&order, options, option_count);
    }
}
