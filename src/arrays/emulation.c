/* A device for machines with no GPU. A C++ compiler builds the CUDA kernels for the runtime's emulation,
 * which runs their threads in a shuffled order, on memory that is not the host's. It is for checking. */
#include "arrays/kernels.h"
#include "runtime/lw_launch.h"

#include "advisors/writers/cuda_files.h"
#include "src/arrays/files.h"
#include "src/runtime/live/files.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The blocks are few, so that small tests make threads stride. */
enum { MOST_BLOCKS = 13, MOST_THREADS = 1024, JUNK = 0xF9 };

static GBytes *embedded_file(const char *name)
{
    const struct {
        GResource *resource;
        const char *folder;
    } places[] = {{lw_cuda_files_get_resource(), "runtime"},
                  {lw_live_files_get_resource(), "live"},
                  {lw_array_files_get_resource(), "arrays"}};
    GBytes *bytes = NULL;
    for (size_t i = 0; !bytes && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_strdup_printf("/loopwright/%s/%s", places[i].folder, name);
        bytes = g_resource_lookup_data(places[i].resource, path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    }
    return bytes;
}

void lw_bc_append_runtime(GString *out, ...)
{
    va_list names;
    va_start(names, out);
    for (const char *name; (name = va_arg(names, const char *));) {
        g_autoptr(GBytes) bytes = embedded_file(name);
        g_auto(GStrv) lines = g_strsplit(g_bytes_get_data(bytes, NULL), "\n", -1);
        for (char **line = lines; *line; line++)
            if (!g_str_has_prefix(*line, "#include"))
                g_string_append_c(g_string_append(out, *line), '\n');
    }
    va_end(names);
}

/* ---- Compiling ---- */

static GString *start_source(const char *const *headers)
{
    GString *source = g_string_new(NULL);
    for (; *headers; headers++)
        g_string_append_printf(source, "#include <%s.h>\n", *headers);
    lw_bc_append_runtime(source, "lw_launch.h", "emulated_threads.h", NULL);
    return source;
}

/* All the kernels of a process share one library with the threads' stacks. */
static bool make_threads(const char *path)
{
    static const char *const headers[] = {"setjmp", "stdarg", "stdbool",  "stdint",   "stdio",
                                          "stdlib", "string", "sys/mman", "ucontext", NULL};
    static const char *const options[] = {"-O1", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", NULL};
    g_autoptr(GString) source = start_source(headers);
    lw_bc_append_runtime(source, "support.h", "intervals.h", "emulated_races.h", "unwatched.h",
                         "emulated_threads.c", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           lw_bc_run_compiler("LW_CC", "cc", options, source->str, path);
}

/* $LW_ALSO_FOR names an architecture for which NVRTC must compile the same text. */
static bool compile(const char *kernels, const char *folder, const char *path)
{
    static const char *const headers[] = {"math", "string", NULL};
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GString) source = start_source(headers);
    g_autoptr(GRegex) heads = g_regex_new("__global__ void (?:LW_\\w+ )?(\\w+)\\(", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    lw_bc_append_runtime(source, "lw_emulated.cuh", LW_BC_KERNEL_HEADERS, "starting.cuh", NULL);
    g_string_append(source, kernels);
    for (g_regex_match(heads, kernels, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_string_append_printf(source, "LW_STARTS(%s)\n",
                               (char *)lw_arena_adopt(arena, g_match_info_fetch(match, 1), g_free));
    const char *threads =
        lw_format(arena, "%s/k_%s.threads", folder, lw_bc_digest(arena, lw_bc_build_identity()));
    const char *const options[] = {"-std=c++14",
                                   "-fno-exceptions",
                                   "-fno-threadsafe-statics",
                                   "-fno-gnu-unique",
                                   "-ffp-contract=off",
                                   threads,
                                   NULL};
    const char *also = g_getenv("LW_ALSO_FOR");
    return (!also || !*also || lw_bc_compile_cuda(kernels, also, NULL)) && make_threads(threads) &&
           lw_bc_run_compiler("LW_CXX", "c++", options, source->str, path);
}

static const char *identity(void)
{
    const char *also = g_getenv("LW_ALSO_FOR");
    g_autofree char *text = g_strconcat("emulated ", also, NULL);
    return g_intern_string(text);
}

static void *find(void *module, const char *name)
{
    g_autofree char *symbol = g_strconcat("lw_start_", name, NULL);
    return dlsym(module, symbol);
}

/* ---- Running ---- */

static const char *open_device(void)
{
    return "the emulation";
}

static void *allocate(size_t size)
{
    void *block = malloc(size);
    return block ? memset(block, JUNK, size) : NULL;
}

static bool copy(void *to, const void *from, size_t size, G_GNUC_UNUSED lw_bc_side to_side)
{
    memcpy(to, from, size);
    return true;
}

static unsigned most_threads(G_GNUC_UNUSED const lw_bc_kernel *kernel)
{
    return MOST_THREADS;
}

static bool launch(lw_bc_kernel *kernel, const lw_geometry *geometry, void **arguments, double *seconds)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    void (*start)(const lw_geometry *geometry, void **arguments);
    *(void **)&start = kernel->entry;
    double before = lw_bc_now();
    start(geometry, arguments);
    if (seconds) {
        *seconds = lw_bc_now() - before;
        kernel->seconds += *seconds;
    }
    return true;
}

static bool wait_for_nothing(void)
{
    return true;
}

const lw_bc_device lw_bc_emulation = {.name = "emulated",
                                      .compiler = {identity, compile, lw_bc_load_library, find},
                                      .most_blocks = MOST_BLOCKS,
                                      .open = open_device,
                                      .allocate = allocate,
                                      .release = free,
                                      .copy = copy,
                                      .most_threads = most_threads,
                                      .launch = launch,
                                      .wait = wait_for_nothing};
