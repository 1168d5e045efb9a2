/* Names the files that are not C for what they are, before the parser sees them. */
#include "front/ids.h"
#include "front/jobs.h"
#include "front/scan.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static const struct {
    const char *language, *suffixes;
} languages[] = {
    {"C", " c "},
    {"C++", " C cc cp cpp CPP cxx c++ hh hpp hxx "},
    {"Fortran", " f F for FOR ftn f77 F77 f90 F90 f95 F95 f03 F03 f08 F08 "},
    {"CUDA", " cu cuh "},
    {"assembly", " s S asm "},
    {"Python", " py "},
};

const char *lw_language_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *suffix = g_strdup_printf(" %s ", dot ? dot + 1 : "");
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (strstr(languages[i].suffixes, suffix))
            return languages[i].language;
    return NULL;
}

lw_diagnostic lw_not_c(lw_arena *arena, const char *path, const char *what)
{
    return (lw_diagnostic){.id = LW_ERROR_NOT_C,
                           .path = path,
                           .message = lw_format(arena, "this is %s, and loopwright reads only C", what),
                           .remedy = "name the program's C source files instead"};
}

static bool refuse(lw_job *job, const char *id, const char *message, const char *remedy)
{
    job->failure = (lw_diagnostic){.id = id, .path = job->path, .message = message, .remedy = remedy};
    return false;
}

static bool refuse_as(lw_arena *arena, lw_job *job, const char *what)
{
    job->failure = lw_not_c(arena, job->path, what);
    return false;
}

static bool refuse_unreadable(lw_arena *arena, lw_job *job)
{
    return refuse(job, LW_ERROR_UNREADABLE_FILE, lw_format(arena, "cannot read it: %s", g_strerror(errno)),
                  "check the path and the file's permissions");
}

/* clang counts brackets, but takes quadratic time over `while (a) while (b) ...` before it runs out of stack.
 */
static bool nests_too_deep_without_braces(const char *text)
{
    int depth = 0;
    for (text = lw_skip_blanks(text); *text && depth <= LW_MAX_DEPTH; text = lw_skip_blanks(text))
        if (lw_token_is(text, "while") || lw_token_is(text, "for") || lw_token_is(text, "if")) {
            text = lw_skip_arguments(lw_skip_token(text));
            depth++;
        } else {
            depth = lw_token_is(text, "do") ? depth + 1 : 0;
            text = lw_skip_token(text);
        }
    return depth > LW_MAX_DEPTH;
}

static bool sniff_text(lw_arena *arena, lw_job *job)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(job->real_path, &text, &size, NULL))
        return refuse_unreadable(arena, job);
    if (g_str_has_prefix(text, "\xFF\xFE") || g_str_has_prefix(text, "\xFE\xFF"))
        return refuse(job, LW_ERROR_NOT_C, "this is UTF-16 text, which C compilers do not read",
                      "convert it, as in `iconv -f UTF-16 -t UTF-8`");
    if (strlen(text) < size)
        return refuse_as(arena, job, "a binary file (it holds a zero byte)");
    if (strspn(text, " \t\r\n\f\v\xEF\xBB\xBF") == size)
        return refuse(job, LW_ERROR_EMPTY_FILE, "the file is empty", "name a file that holds C source");
    if (nests_too_deep_without_braces(text))
        return refuse(job, LW_ERROR_TOO_DEEP,
                      lw_format(arena, "statements are nested past the limit of %d levels", LW_MAX_DEPTH),
                      "split the deepest nest into functions");
    return true;
}

bool lw_sniff(lw_arena *arena, lw_job *job)
{
    GStatBuf status;
    if (g_stat(job->real_path, &status) != 0)
        return refuse_unreadable(arena, job);
    if (!S_ISREG(status.st_mode))
        return refuse(job, LW_ERROR_UNREADABLE_FILE, "this is not a regular file",
                      "save the source in a file, and name that");
    const char *language = lw_language_of(job->path);
    if (language && strcmp(language, "C") != 0)
        return refuse_as(arena, job, lw_format(arena, "%s source", language));
    if (status.st_size > (goffset)LW_MAX_SOURCE_MIB << 20)
        return refuse(job, LW_ERROR_TOO_LARGE,
                      lw_format(arena, "the file is larger than the limit of %d MiB", LW_MAX_SOURCE_MIB),
                      "split it, or move its data to a file that the program reads");
    return sniff_text(arena, job);
}
