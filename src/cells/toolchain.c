#include "cells/toolchain.h"

#include "base/error.h"
#include "base/paths.h"
#include "cells/launches.h"

#include <string.h>

GResource *lw_cell_files_get_resource(void);
GResource *lw_cuda_files_get_resource(void);

enum { SHOWN_BYTES = 6000 };

bool lw_unpack_toolchain(const lw_toolchain *tools, GError **error)
{
    static const char *const headers[] = {"cuda.h",
                                          "cuda_runtime.h",
                                          "cuda_runtime_api.h",
                                          "cuda_profiler_api.h",
                                          "device_launch_parameters.h",
                                          "vector_types.h",
                                          "cooperative_groups.h"};
    static const char stand_in[] = "#include \"../runtime/cells/cuda_device.cuh\"\n";
    const lw_workshop *workshop = tools->workshop;
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (!lw_workshop_write(workshop, lw_format(workshop->arena, "emulated/%s", headers[i]), stand_in,
                               strlen(stand_in), error))
            return false;
    const lw_workshop runtime = {workshop->arena, lw_workshop_path(workshop, "runtime")};
    return lw_workshop_unpack(workshop, lw_cuda_files_get_resource(), "runtime", error) &&
           lw_workshop_unpack(&runtime, lw_cell_files_get_resource(), "cells", error);
}

/* ---- The user's flags ---- */

static bool starts_with_any(const char *flag, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(flag, *prefixes))
        prefixes++;
    return *prefixes;
}

bool lw_is_nvcc_flag(const char *flag)
{
    return starts_with_any(flag,
                           (const char *[]){"--", "-arch", "-gencode", "-Xptxas", "-use_fast_math",
                                            "-lineinfo", "-maxrregcount", "-fmad", "-G", "-std=c++", NULL});
}

static bool is_for_linker(const char *flag)
{
    return !lw_is_nvcc_flag(flag) &&
           (*flag != '-' || starts_with_any(flag, (const char *[]){"-l", "-L", "-Wl,", NULL}));
}

void lw_add_cell_flags(lw_toolchain *tools, const lw_strings *words)
{
    lw_arena *arena = tools->workshop->arena;
    g_autofree char *here = g_get_current_dir();
    for (size_t i = 0; i < words->count; i++) {
        const char *flag = words->items[i];
        bool is_letter = strlen(flag) == 2 && *flag == '-' && strchr("IDULl", flag[1]);
        if (i + 1 < words->count &&
            (is_letter || g_strv_contains((const char *[]){"-arch", "-gencode", "-Xptxas", NULL}, flag)))
            flag = lw_format(arena, is_letter ? "%s%s" : "%s=%s", flag, words->items[++i]);
        if (g_str_has_prefix(flag, "-I") || g_str_has_prefix(flag, "-L"))
            flag = lw_format(arena, "%.2s%s", flag, lw_real_path(arena, flag + 2, here));
        else if (*flag != '-')
            flag = lw_real_path(arena, flag, here);
        LW_PUSH(arena, tools->flags, flag);
    }
}

typedef enum { C_COMPILER, CXX_COMPILER, NVCC } compiler;

static void add_users_flags(const lw_toolchain *tools, lw_strings *command, compiler which)
{
    lw_arena *arena = tools->workshop->arena;
    g_autofree char *here = g_get_current_dir();
    LW_EACH(flag, tools->flags) {
        bool is_common = starts_with_any(*flag, (const char *[]){"-I", "-D", "-U", "-O", "-g", NULL});
        bool is_cxx = g_str_has_prefix(*flag, "-std=c++"), is_c = g_str_has_prefix(*flag, "-std=") && !is_cxx;
        if (is_for_linker(*flag) || (is_c && which != C_COMPILER))
            continue;
        if (lw_is_nvcc_flag(*flag) ? which == NVCC || (is_cxx && which == CXX_COMPILER)
                                   : which != NVCC || is_common)
            LW_PUSH(arena, *command, *flag);
        else if (!lw_is_nvcc_flag(*flag))
            lw_add_words(arena, command, "-Xcompiler", *flag, NULL);
    }
    lw_add_words(arena, command, "-Iruntime/cells", lw_format(arena, "-I%s", here), NULL);
}

/* ---- Running the tools ---- */

/* Without the lines that name only what the engine has added. */
static const char *tidied(lw_arena *arena, const char *messages)
{
    g_autoptr(GRegex) noise = g_regex_new(
        "^(.*(In (function|constructor|member function) .*lw_(step|box)_|each undeclared "
        "identifier|__builtin_choose_expr|At top "
        "level|At global scope|errors? detected in the comp|Remark: The warnings|"
        "collect2: |cc1: some warnings|compilation terminated|cell\\.(c|cu)?\\.o: in function).*|\\s*)\\n",
        G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    char *text = lw_arena_adopt(arena, g_regex_replace_literal(noise, messages, -1, 0, "", 0, NULL), g_free);
    return strlen(text) > SHOWN_BYTES ? lw_format(arena, "%.*s\n[and more]\n", SHOWN_BYTES, text) : text;
}

static const char *hint_for(const lw_toolchain *tools, const char *messages)
{
    if (strstr(messages, "variably modified"))
        return " An array outside a function needs a constant size: use #define or malloc, or put it within "
               "{ }.";
    if (tools->emulates && g_regex_match_simple("(thrust/|cub/|cu[a-z_]+\\d*\\.h|mma\\.h).*No such file|"
                                                "[^\\w](cuda[A-Z]|__[a-z])\\w+\\W+ was not declared",
                                                messages, G_REGEX_RAW, 0))
        return " The emulation has only the common part of CUDA, and none of its libraries.";
    return "";
}

/* Returns what it printed, or null. */
static const char *run_tool(const lw_toolchain *tools, const lw_strings *command, const char *failure,
                            GError **error)
{
    lw_arena *arena = tools->workshop->arena;
    g_autoptr(GString) printed = g_string_new(NULL);
    g_autofree char *found = g_find_program_in_path(command->items[0]);
    if (!found) {
        lw_fail(error, "Cells need %s, which is not on PATH. Install %s.", command->items[0],
                g_str_equal(command->items[0], "nvcc") ? "the CUDA toolkit, or use --emulated"
                                                       : "gcc and g++");
        return NULL;
    }
    lw_sink sink = lw_sink_into(printed);
    int status = lw_run_process(tools->workshop->folder, command, &sink, error);
    const char *messages = lw_strdup(arena, printed->str);
    if (status > 0)
        lw_fail(error, "%s%s%s", tidied(arena, messages), failure, hint_for(tools, messages));
    return status == 0 ? messages : NULL;
}

static bool build(const lw_toolchain *tools, const lw_strings *command, GError **error)
{
    const char *messages =
        run_tool(tools, command, "The cell did not build, and has changed nothing.", error);
    const char *warnings = messages ? tidied(tools->workshop->arena, messages) : "";
    if (*warnings)
        tools->sink->write(tools->sink->data, LW_TO_STDERR, warnings, strlen(warnings));
    return messages;
}

bool lw_build_host(lw_toolchain *tools, GError **error)
{
    if (tools->host)
        return true;
    lw_strings command = {0};
    /* With -fPIC it has no copies of libc's variables, which deeply bound libraries would not see. */
    lw_add_words(tools->workshop->arena, &command, "cc", "-std=gnu11", "-D_GNU_SOURCE", "-O1", "-w", "-fPIC",
                 "-rdynamic", "-o", "host", "runtime/cells/host.c", "runtime/cells/showing.c",
                 "runtime/cells/emulation.c", "runtime/emulated_threads.c", "runtime/emulated_races.c",
                 "-ldl", NULL);
    if (run_tool(tools, &command, "The process that runs cells did not build.", error))
        tools->host = lw_workshop_path(tools->workshop, "host");
    return tools->host;
}

static const char *first_match(lw_arena *arena, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? lw_arena_adopt(arena, g_match_info_fetch(match, 1), g_free)
                                                 : NULL;
}

/* Asked once, since nvcc starts the driver to find the GPU's architecture. */
static bool find_toolkit(lw_toolchain *tools, GError **error)
{
    lw_arena *arena = tools->workshop->arena;
    if (tools->architecture)
        return true;
    lw_strings command = {0};
    lw_add_words(arena, &command, "nvcc", "--dryrun", "-arch=native", "-c", "cell.cu", NULL);
    const char *plan = run_tool(tools, &command, "nvcc does not work here.", error);
    if (!plan)
        return false;
    const char *number = first_match(arena, "-D__CUDA_ARCH__=(\\d+)0\\b", plan);
    tools->architecture = number ? lw_format(arena, "sm_%s", number) : "native";
    tools->toolkit = first_match(arena, "^#\\$ TOP=(.*)$", plan);
    return true;
}

static bool compile_c(const lw_toolchain *tools, const char *text, GError **error)
{
    lw_strings command = {0};
    lw_add_words(tools->workshop->arena, &command, "cc", "-O2", "-fPIC", "-fno-semantic-interposition",
                 "-Wall", "-Wno-unused", "-Wno-unknown-pragmas", "-Wno-sizeof-pointer-div",
                 "-Werror=implicit-function-declaration", "-ftrack-macro-expansion=0", "-fmax-errors=5", "-c",
                 "cell.c", "-o", "cell.c.o", NULL);
    add_users_flags(tools, &command, C_COMPILER);
    return lw_workshop_write(tools->workshop, "cell.c", text, strlen(text), error) &&
           build(tools, &command, error);
}

static bool compile_cuda(lw_toolchain *tools, const char *text, GError **error)
{
    lw_arena *arena = tools->workshop->arena;
    lw_strings command = {0};
    if (tools->emulates) {
        text = lw_emulable(arena, text);
        lw_add_words(arena, &command, "c++", "-x", "c++", "-std=gnu++17", "-O1", "-fPIC", "-fno-gnu-unique",
                     "-isystem", "emulated", "-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0",
                     "-Wno-tsan", "-fno-strict-aliasing", "-fno-threadsafe-statics",
                     "-ftrack-macro-expansion=0", "-fmax-errors=5", NULL);
    } else if (find_toolkit(tools, error)) {
        bool names_architecture = false, names_level = false, names_standard = false;
        LW_EACH(flag, tools->flags) {
            names_architecture |= g_str_has_prefix(*flag, "-arch") || g_str_has_prefix(*flag, "-gencode");
            names_level |= g_str_has_prefix(*flag, "-O");
            names_standard |= g_str_has_prefix(*flag, "-std=c++");
        }
        lw_add_words(arena, &command, "nvcc", "-Xcompiler", "-fPIC,-fno-gnu-unique", "-diag-suppress",
                     "111,177,550", NULL);
        if (!names_architecture)
            lw_add_words(arena, &command, "-arch", tools->architecture, NULL);
        if (!names_level)
            LW_PUSH(arena, command, "-O2");
        if (!names_standard)
            LW_PUSH(arena, command, "-std=c++17");
    } else {
        return false;
    }
    lw_add_words(arena, &command, "-c", "cell.cu", "-o", "cell.cu.o", NULL);
    add_users_flags(tools, &command, tools->emulates ? CXX_COMPILER : NVCC);
    return lw_workshop_write(tools->workshop, "cell.cu", text, strlen(text), error) &&
           build(tools, &command, error);
}

/* All cells share one CUDA runtime, so that an error, a stream or a chosen device means the same in each. */
static void add_cuda_runtime(const lw_toolchain *tools, lw_strings *command)
{
    static const char *const folders[] = {"lib64", "lib"};
    lw_arena *arena = tools->workshop->arena;
    const char *library = NULL; /* some toolkits have it only under a name with its version */
    for (size_t i = 0; tools->toolkit && i < G_N_ELEMENTS(folders); i++) {
        const char *folder = lw_format(arena, "%s/%s", tools->toolkit, folders[i]);
        lw_add_words(arena, command, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder, NULL);
        lw_strings names = lw_names_in(arena, folder, NULL);
        LW_EACH(name, names)
            if (!library && g_str_has_prefix(*name, "libcudart.so"))
                library = lw_format(arena, "-l:%s", *name);
    }
    LW_PUSH(arena, *command, library ? library : "-lcudart");
}

static bool link_cell(const lw_toolchain *tools, const lw_units *units, const char *library, GError **error)
{
    static const char *const accesses[] = {"1", "2", "4", "8", "16", "_range"};
    lw_arena *arena = tools->workshop->arena;
    lw_strings command = {0};
    lw_add_words(arena, &command, units->cuda ? "c++" : "cc", "-shared", "-o", library,
                 "-Wl,-Bsymbolic,-z,muldefs", "-Wl,--wrap=exit,--wrap=abort,--wrap=__assert_fail", NULL);
    for (size_t i = 0; tools->emulates && i < G_N_ELEMENTS(accesses); i++)
        LW_PUSH(arena, command,
                lw_format(arena, "-Wl,--wrap=__tsan_read%s,--wrap=__tsan_write%s", accesses[i], accesses[i]));
    if (units->c)
        LW_PUSH(arena, command, "cell.c.o");
    if (units->cuda)
        LW_PUSH(arena, command, "cell.cu.o");
    LW_EACH(earlier, units->libraries)
        LW_PUSH(arena, command, *earlier);
    LW_EACH(flag, tools->flags) {
        if (is_for_linker(*flag) || g_str_equal(*flag, "-fopenmp") || g_str_equal(*flag, "-pthread"))
            LW_PUSH(arena, command, *flag);
        if (g_str_has_prefix(*flag, "-L"))
            lw_add_words(arena, &command, "-Xlinker", "-rpath", "-Xlinker", *flag + 2, NULL);
    }
    if (tools->architecture)
        add_cuda_runtime(tools, &command);
    LW_PUSH(arena, command, "-lm");
    return build(tools, &command, error);
}

bool lw_build_cell(lw_toolchain *tools, const lw_units *units, const char *library, GError **error)
{
    return (!units->c || compile_c(tools, units->c, error)) &&
           (!units->cuda || compile_cuda(tools, units->cuda, error)) &&
           (!units->runs || link_cell(tools, units, library, error));
}
