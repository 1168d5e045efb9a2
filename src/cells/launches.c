#include "cells/launches.h"

#include "cells/tokens.h"

/* Back over one word and the bracketed things after it. */
static const lw_token *start_of_term(const lw_token *first, const lw_token *end)
{
    const lw_token *at = end - 1;
    for (int depth = 0; at > first; at--) {
        depth += lw_spelled(at, "> ] )") - lw_spelled(at, "< [ (");
        if (depth <= 0 && !lw_spelled(at, "< ["))
            break;
    }
    return at;
}

static const lw_token *start_of_kernel(const lw_token *first, const lw_token *launch)
{
    const lw_token *at = start_of_term(first, launch);
    for (;;) {
        if (at - first >= 2 && lw_spelled(at - 1, ":: . ->") && lw_is_word(at - 2))
            at -= 2;
        else if (at - first >= 3 && lw_spelled(at - 1, "#") && lw_spelled(at - 2, "#"))
            at -= 3;
        else
            return at;
    }
}

static const lw_token *end_of_configuration(const lw_token *at)
{
    for (; !lw_is_last(at) && !lw_spelled(at, ";"); at = lw_past(at))
        if (g_str_has_prefix(at->begin, ">>>") && at->begin[3] != '>')
            return at;
    return NULL;
}

const char *lw_emulable(lw_arena *arena, const char *text)
{
    g_autoptr(GString) out = g_string_new(NULL);
    const lw_token *first = lw_tokenise(arena, text, true);
    const char *copied = text;
    for (const lw_token *at = first; !lw_is_last(at); at++) {
        const lw_token *close = at > first && lw_spelled(at, "<<<") ? end_of_configuration(at + 1) : NULL;
        const lw_token *kernel = close ? start_of_kernel(first, at) : NULL;
        if (!kernel || kernel->begin < copied)
            continue;
        g_string_append_printf(out, "%.*sLW_LAUNCH(%.*s)(%.*s)", (int)(kernel->begin - copied), copied,
                               (int)(at->begin - kernel->begin), kernel->begin, (int)(close->begin - at->end),
                               at->end);
        copied = close->begin + 3;
    }
    g_string_append(out, copied);
    g_string_replace(out, "static __shared__", "       __shared__", 0);
    g_autoptr(GRegex) shared =
        g_regex_new("\\b(?:extern +(volatile +)?__shared__|__shared__ +extern) +"
                    "(?:__align__ *\\((?:[^()]|\\([^()]*\\))*\\))?([^;\\n]*?)\\b(\\w+) *\\[ *\\]",
                    G_REGEX_RAW, 0, NULL);
    return lw_arena_adopt(
        arena,
        g_regex_replace(shared, out->str, -1, 0, "\\1\\2 *const \\3 = (\\1\\2 *)lw_shared_bytes", 0, NULL),
        g_free);
}
