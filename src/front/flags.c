/* The user's compiler flags: which are for the linker, and which the parser must see. clang refuses many of
 * gcc's, so it gets only those that are known to matter. */
#include "front/jobs.h"

#include <string.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool starts_with_any(const char *flag, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(flag, *prefixes))
            return true;
    return false;
}

static bool takes_next_word(const char *flag)
{
    return g_strv_contains(LIST("-I", "-D", "-U", "-L", "-l", "-o", "-x", "-u", "-T", "-z", "-MF", "-MT",
                                "-MQ", "-MJ", "-include", "-imacros", "-isystem", "-iquote", "-idirafter",
                                "-isysroot", "--sysroot", "--param", "-target", "-Xlinker", "-Xassembler",
                                "-Xpreprocessor", "-Xclang", "-mllvm"),
                           flag);
}

static bool is_for_linker(const char *flag)
{
    if (*flag != '-')
        return g_str_has_suffix(flag, ".o") || g_str_has_suffix(flag, ".a") ||
               g_str_has_suffix(flag, ".so") || strstr(flag, ".so.");
    return starts_with_any(flag, LIST("-l", "-L", "-Wl,", "-static", "-fuse-ld=")) ||
           g_strv_contains(LIST("-Xlinker", "-rdynamic", "-pie", "-no-pie", "-s", "-u", "-T", "-z"), flag);
}

static bool is_for_both(const char *flag)
{
    return starts_with_any(flag, LIST("-pthread", "-fopenmp", "-fopenacc", "-fsanitize=", "--coverage"));
}

static bool is_dropped(const char *flag)
{
    return *flag != '-' || starts_with_any(flag, LIST("-o", "-M", "-Wp,-M", "-x", "-save-temps")) ||
           g_strv_contains(LIST("-c", "-S", "-E", "-", "--", "-shared"), flag);
}

static void add_flag(lw_arena *arena, lw_strings *list, const char *flag, const char *value)
{
    if (value && strlen(flag) == 2 && strchr("IDULl", flag[1])) {
        flag = lw_format(arena, "%s%s", flag, value);
        value = NULL;
    }
    LW_PUSH(arena, *list, lw_strdup(arena, flag));
    if (value)
        LW_PUSH(arena, *list, lw_strdup(arena, value));
}

void lw_sort_flags(lw_arena *arena, lw_strings words, lw_strings *compile, lw_strings *link)
{
    for (size_t i = 0; i < words.count; i++) {
        const char *flag = words.items[i];
        const char *value = takes_next_word(flag) && i + 1 < words.count ? words.items[++i] : NULL;
        if (is_for_linker(flag) || is_for_both(flag))
            add_flag(arena, link, flag, value);
        if (!is_for_linker(flag) && !is_dropped(flag))
            add_flag(arena, compile, flag, value);
    }
}

bool lw_is_switched_on(lw_strings flags, const char *name)
{
    bool is_on = false;
    LW_EACH(flag, flags)
        if (g_str_has_prefix(*flag, "-f") && strcmp(*flag + strlen("-f"), name) == 0)
            is_on = true;
        else if (g_str_has_prefix(*flag, "-fno-") && strcmp(*flag + strlen("-fno-"), name) == 0)
            is_on = false;
    return is_on;
}

static bool changes_meaning(const char *flag)
{
    return starts_with_any(flag, LIST("-I", "-D", "-U", "-Wp,-D", "-Wp,-U", "-Wp,-I",
                                      "-std=", "--std=", "-include", "-imacros", "-isystem", "-iquote",
                                      "-idirafter", "-isysroot", "--sysroot", "-fpack-struct")) ||
           g_strv_contains(LIST("-ansi", "-trigraphs", "-nostdinc", "-undef", "-pthread", "-O", "-O0", "-O1",
                                "-O2", "-O3", "-Os", "-Og", "-Ofast", "-ffast-math", "-ffinite-math-only",
                                "-fsigned-char", "-funsigned-char", "-fno-signed-char", "-fno-unsigned-char",
                                "-fshort-enums", "-fshort-wchar", "-fms-extensions", "-fgnu89-inline",
                                "-ffreestanding", "-fno-asm", "-fPIC", "-fpic", "-m32", "-m64"),
                           flag);
}

/* These define macros such as __AVX2__, but the two compilers know different processors. */
static bool names_target(const char *flag)
{
    return starts_with_any(flag, LIST("-march=", "-mcpu=", "-msse", "-mssse", "-mavx", "-mfma", "-mbmi",
                                      "-mf16c", "-mpopcnt", "-maes", "-mno-sse", "-mno-avx", "-mno-fma"));
}

/* The dates are gcc's. */
const char *lw_macro_of_directives(const char *flag)
{
    if (strcmp(flag, "-fopenmp") == 0 || g_str_has_prefix(flag, "-fopenmp="))
        return "-D_OPENMP=201511";
    return strcmp(flag, "-fopenacc") == 0 ? "-D_OPENACC=201711" : NULL;
}

void lw_parser_flags(lw_arena *arena, lw_strings flags, bool for_target, lw_strings *out)
{
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        const char *value = takes_next_word(flag) && i + 1 < flags.count ? flags.items[++i] : NULL;
        if (changes_meaning(flag) || (for_target && names_target(flag)))
            add_flag(arena, out, flag, value);
        else if (strcmp(flag, "-fsingle-precision-constant") == 0)
            add_flag(arena, out, "-Xclang", "-cl-single-precision-constant");
        /* With -fopenmp itself, libclang would hide each parallel loop. */
        else if (lw_macro_of_directives(flag))
            add_flag(arena, out, lw_macro_of_directives(flag), NULL);
    }
}
