#include "advisors/advice.h"
#include "rewrite/diff.h"
#include "rewrite/edits.h"
#include "ui/commands/commands.h"
#include "ui/input.h"
#include "ui/text.h"
#include "ui/views/outcome.h"

#include <gio/gio.h>
#include <unistd.h>

static const lw_advice *find_advice(const lw_session *session, const lw_loop *loop, const char *id,
                                    GError **error)
{
    lw_advices advices = lw_advise(session->arena, session->advised, loop);
    lw_strings offered = {0};
    LW_EACH(advice, advices) {
        if (g_str_equal(advice->id, id) && advice->replacement)
            return advice;
        if (g_str_equal(advice->id, id)) {
            lw_fail(error, "`%s` is advice only%s; `loopwright explain %s` shows how to write it", id,
                    advice->changes_results ? ", because it changes the results" : " for this loop", id);
            return NULL;
        }
        LW_PUSH(session->arena, offered, advice->id);
    }
    lw_fail(error, "`%s` is not advised for the loop at %s; its advice is: %s", id, loop->id,
            offered.count ? lw_join(session->arena, &offered, ", ") : "none");
    return NULL;
}

static void print_diff(lw_arena *arena, const char *diff)
{
    /* A pipe gets the file's own bytes, which patch(1) needs. */
    if (!isatty(STDOUT_FILENO)) {
        fputs(diff, stdout);
        return;
    }
    lw_page page = {.arena = arena};
    lw_describe_diff(&page, diff);
    lw_print_page(stdout, &page);
}

static bool apply_advice(lw_arena *arena, const lw_advice *advice, bool writes, GError **error)
{
    const lw_file *file = advice->replaces.file;
    lw_edits edits = {0};
    LW_PUSH(arena, edits, (lw_edit){advice->replaces.begin, advice->replaces.end, advice->replacement, 0});
    size_t size;
    const char *text = lw_apply_edits(arena, file, &edits, &size);
    if (!text)
        return lw_fail(error, "the change does not fit in %s; make it by hand", file->path);
    const char *diff = lw_unified_diff(arena, file->path, file->text, file->size, text, size, error);
    if (!diff)
        return false;
    g_autoptr(GFile) target = g_file_new_for_path(file->real_path);
    if (writes &&
        !g_file_replace_contents(target, text, size, NULL, true, G_FILE_CREATE_NONE, NULL, NULL, error))
        return false;
    print_diff(arena, diff);
    if (advice->plugin)
        lw_print(stderr,
                 "This rewrite is from the plug-in %s, and loopwright has not proven it. Compare the "
                 "program's output before and after.\n",
                 advice->plugin);
    if (writes)
        lw_print(stderr, "Changed %s. Its earlier text is in %s~\n", file->path, file->real_path);
    else
        lw_print(stderr, "Nothing was changed. --write makes this change to %s.\n", file->path);
    return true;
}

static lw_exit apply(lw_call *call, GError **error)
{
    gboolean writes = false;
    const GOptionEntry entries[] = {
        {"write", 0, 0, G_OPTION_ARG_NONE, &writes, "Change the file, and keep its earlier text as FILE~",
         NULL},
        {0},
    };
    lw_request request;
    if (!lw_parse_input(call, entries, 2, &request, NULL, error))
        return LW_EXIT_BAD_INPUT;
    if (call->words.count < 2)
        return lw_usage_error(call, error, "name the advice, and the loop that it is for");
    const lw_session *session = lw_open_aloud(call, &request, error);
    const lw_loop *loop = session ? lw_find_loop(session, call->words.items[1], error) : NULL;
    const lw_advice *advice = loop ? find_advice(session, loop, call->words.items[0], error) : NULL;
    if (!advice || !apply_advice(call->arena, advice, writes, error))
        return LW_EXIT_BAD_INPUT;
    return lw_input_status(session);
}

const lw_command lw_apply_command = {"apply", "[--write] ADVICE FILE:LINE INPUT",
                                     "show, as a diff, the rewrite that a piece of advice offers for a loop",
                                     apply};
