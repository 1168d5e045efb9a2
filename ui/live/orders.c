#include "ui/live/orders.h"

#include "base/words.h"
#include "ui/editor.h"
#include "ui/text.h"
#include "ui/views/json.h"

#include <poll.h>
#include <string.h>
#include <sys/wait.h>

enum { RUNTIME_STOPS = 70, EDITING_TICK_MS = 20 };

/* One use of an order. */
typedef struct {
    lw_desk *desk;
    lw_live *live;
    lw_reply reply;
    char **words; /* its operands */
} call;

typedef struct {
    const char *name, *operands, *help;
    unsigned most_operands;
    const char *event;
    bool (*run)(call *c, GError **error);
} order;

static void tell_attempt(lw_desk *desk)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_reply reply = lw_new_reply(arena, "attempt");
    lw_describe_attempt(&reply, desk->live, desk->live->current);
    desk->tell(desk->self, &reply);
}

static void tell_refusal(lw_desk *desk, const char *message)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_reply reply = lw_new_reply(arena, "refused");
    lw_add_field(&reply, "message", lw_json_text(message));
    lw_page_say(&reply.page, LW_STYLE_CAUTION, "Not done: %s%s", message, strchr(message, '\n') ? "" : ".");
    desk->tell(desk->self, &reply);
    if (!desk->live->launch) {
        desk->is_over = true;
        desk->status = LW_EXIT_BAD_INPUT;
    }
}

void lw_tell_hold(lw_desk *desk)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_reply reply = lw_new_reply(arena, "held");
    lw_describe_hold(&reply, desk->live);
    desk->tell(desk->self, &reply);
    tell_attempt(desk);
}

static bool try_and_tell(lw_desk *desk, const char *draft, const unsigned block[3], bool is_saved,
                         GError **error)
{
    if (!lw_try(desk->live, draft, block, is_saved, error))
        return false;
    tell_attempt(desk);
    return true;
}

bool lw_try_saved(lw_desk *desk)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GError) error = NULL;
    const char *draft = desk->is_over ? NULL : lw_changed_draft(arena, desk->live);
    if (draft && !try_and_tell(desk, draft, desk->live->current->block, true, &error))
        tell_refusal(desk, error->message);
    return draft != NULL;
}

/* ---- Making attempts ---- */

typedef struct {
    const char *path;
    GError *error;
    gint has_ended;
} editing;

static void *run_editor(void *data)
{
    editing *job = data;
    lw_run_editor(job->path, 1, &job->error);
    g_atomic_int_set(&job->has_ended, true);
    return NULL;
}

static bool edit(call *c, GError **error)
{
    lw_desk *desk = c->desk;
    editing job = {.path = c->live->draft_path};
    desk->lend_terminal(desk->self, true);
    GThread *editor = g_thread_new("editor", run_editor, &job);
    while (!g_atomic_int_get(&job.has_ended))
        if (poll(&(struct pollfd){.fd = desk->is_over ? -1 : c->live->watch, .events = POLLIN}, 1,
                 EDITING_TICK_MS) > 0)
            lw_try_saved(desk);
    g_thread_join(editor);
    desk->lend_terminal(desk->self, false);
    lw_try_saved(desk);
    g_autoptr(GError) failure = job.error;
    return !failure || lw_fail(error, "the editor `%s` failed (%s). $VISUAL or $EDITOR names it",
                               lw_editor_command(), failure->message);
}

static bool try_text(call *c, GError **error)
{
    const lw_attempt *current = c->live->current;
    g_autofree char *text = NULL;
    if (!c->words[0])
        return lw_try_saved(c->desk) || try_and_tell(c->desk, current->draft, current->block, true, error);
    return g_file_get_contents(c->words[0], &text, NULL, error) &&
           try_and_tell(c->desk, text, current->block, false, error);
}

static bool set_block(call *c, GError **error)
{
    unsigned block[3] = {1, 1, 1};
    g_auto(GStrv) sides = g_strsplit(c->words[0] ? c->words[0] : "", "x", -1);
    bool is_shape = sides[0] && g_strv_length(sides) <= 3;
    for (int axis = 0; is_shape && axis < 3 && sides[axis]; axis++) {
        guint64 side = 0;
        is_shape = g_ascii_string_to_unsigned(sides[axis], 10, 1, G_MAXINT, &side, NULL);
        block[axis] = (unsigned)side;
    }
    if (g_strcmp0(c->words[0], "own") == 0)
        memset(block, 0, sizeof block);
    else if (!is_shape)
        return lw_fail(error, "give the block as 128, 32x8 or 8x8x4, or `own` for the port's");
    return try_and_tell(c->desk, c->live->current->draft, block, true, error);
}

static bool go_back(call *c, GError **error)
{
    const lw_live *live = c->live;
    gint64 number = live->current->number - 1;
    while (number > 0 && live->attempts.items[number]->outcome != LW_SAME)
        number--;
    if (c->words[0] &&
        !g_ascii_string_to_signed(c->words[0], 10, 0, (gint64)live->attempts.count - 1, &number, NULL))
        return lw_fail(error, "the attempts are numbered from 0 to %zu", live->attempts.count - 1);
    if (number < 0)
        return lw_fail(error, "this is the port's own kernel, and nothing came before it");
    const lw_attempt *attempt = live->attempts.items[number];
    return try_and_tell(c->desk, attempt->draft, attempt->block, false, error);
}

static bool compile(call *c, GError **error)
{
    const char *architecture = c->words[0]                 ? c->words[0]
                               : c->live->request.emulated ? "sm_90"
                                                           : c->live->architecture;
    if (!g_regex_match_simple("\\Asm_\\d+[a-z]?\\z", architecture, G_REGEX_RAW, 0))
        return lw_fail(error, "name the GPU's architecture as in sm_90");
    if (!lw_compile_draft(c->live, architecture, error))
        return false;
    lw_add_field(&c->reply, "architecture", json_string(architecture));
    const char *compiler = c->live->needs_nvcc ? "nvcc" : "NVRTC";
    lw_add_field(&c->reply, "compiler", json_string(compiler));
    lw_page_say(&c->reply.page, LW_STYLE_GOOD, "%s compiles attempt %d for %s.", compiler,
                c->live->current->number, architecture);
    return true;
}

/* ---- Using one ---- */

static bool keep(call *c, GError **error)
{
    lw_live *live = c->live;
    const char *warning = NULL;
    if (!lw_keep_current(live, &warning, error))
        return false;
    lw_page *page = &c->reply.page;
    const char *path = lw_format(page->arena, "%s/%s", live->request.folder, live->request.kernel->file);
    json_object_update_new(c->reply.record, json_pack("{si so so}", "number", live->current->number, "file",
                                                      lw_json_text(path), "warning", lw_json_text(warning)));
    if (!live->current->number) {
        lw_page_say(page, LW_STYLE_GOOD, "%s is as it was when the session began.", path);
        return true;
    }
    lw_page_say(page, LW_STYLE_GOOD, "Attempt %d is now in %s, which `port` will not overwrite.",
                live->current->number, path);
    lw_page_say(page, LW_STYLE_PLAIN,
                "It has been checked at launch %ld; `loopwright verify %s` checks a whole run.", live->launch,
                lw_shell_word(page->arena, live->request.folder));
    lw_warn_of_unchanged(page, live);
    if (live->request.kernel->caveat)
        lw_page_say(page, LW_STYLE_CAUTION, "%s", live->request.kernel->caveat);
    if (warning)
        lw_page_say(page, LW_STYLE_CAUTION, "%s", warning);
    return true;
}

static bool resume(call *c, long launch, bool checks, GError **error)
{
    lw_live *live = c->live;
    if (!lw_resume_live(live, launch, checks, error))
        return false;
    if (live->launch) {
        lw_tell_hold(c->desk);
        return true;
    }
    int status = live->ending.status;
    c->desk->is_over = true;
    c->desk->status =
        WIFEXITED(status) && WEXITSTATUS(status) != RUNTIME_STOPS ? LW_EXIT_DONE : LW_EXIT_DIFFERENT;
    lw_describe_ending(&c->reply, live);
    return true;
}

static bool go_on(call *c, GError **error)
{
    if (c->words[0] && !g_str_equal(c->words[0], "check"))
        return lw_fail(error, "`go` takes only `check`; `back N` chooses the attempt that it goes on with");
    return resume(c, 0, c->words[0] != NULL, error);
}

static bool go_to_next(call *c, GError **error)
{
    gint64 step = 1;
    if (c->words[0] && !g_ascii_string_to_signed(c->words[0], 10, 1, G_MAXINT, &step, NULL))
        return lw_fail(error, "give the number of launches to go on by, and not `%s`", c->words[0]);
    return resume(c, c->live->launch + step, false, error);
}

static bool quit(call *c, G_GNUC_UNUSED GError **error)
{
    c->desk->is_over = true;
    return true;
}

/* ---- Looking ---- */

static bool list_attempts(call *c, G_GNUC_UNUSED GError **error)
{
    lw_describe_attempts(&c->reply, c->live);
    return true;
}

static bool list_arrays(call *c, G_GNUC_UNUSED GError **error)
{
    lw_describe_arrays(&c->reply, c->live);
    return true;
}

static bool show(call *c, GError **error)
{
    return lw_show_numbers(&c->reply, c->live, c->words, error);
}

static bool map(call *c, GError **error)
{
    return lw_show_heat_map(&c->reply, c->desk, c->words, error);
}

static bool help(call *c, GError **error);

static const order orders[] = {
    {"edit", "", "open your editor; each save is tried", 0, "", edit},
    {"try", "[FILE]", "try the draft again, or a file's text", 1, "", try_text},
    {"block", "SHAPE", "try 128, 32x8 or 8x8x4 threads, or the port's `own`", 1, "", set_block},
    {"back", "[N]", "return to the last good attempt, or to attempt N", 1, "", go_back},
    {"attempts", "", "list the attempts", 0, "attempts", list_attempts},
    {"arrays", "", "list the launch's arrays", 0, "arrays", list_arrays},
    {"show", "[ARRAY [AT [N]]]", "print N numbers from an index, as 17 or 2,5", 3, "numbers", show},
    {"map", "[ARRAY [VIEW] [ROW]]", "draw before, after, original or difference", 3, "map", map},
    {"compile", "[sm_NN]", "see whether this attempt compiles for a GPU", 1, "compiled", compile},
    {"keep", "", "write this attempt into the port", 0, "kept", keep},
    {"next", "[N]", "go on with it, and hold again N launches later", 1, "ended", go_to_next},
    {"go", "[check]", "go on to the end; `check` compares each launch", 1, "ended", go_on},
    {"quit", "", "stop the program", 0, "", quit},
    {"help", "", "list these", 0, "help", help},
};

static bool help(call *c, G_GNUC_UNUSED GError **error)
{
    json_t *names = json_array();
    for (const order *each = orders; each < orders + G_N_ELEMENTS(orders); each++) {
        json_array_append_new(names, json_string(each->name));
        lw_page_line(&c->reply.page, LW_STYLE_CODE, "%-25s",
                     lw_format(c->reply.page.arena, "%s %s", each->name, each->operands));
        lw_page_span(&c->reply.page, LW_STYLE_PLAIN, "%s", each->help);
    }
    lw_add_field(&c->reply, "commands", names);
    return true;
}

static const order *order_for(lw_arena *arena, char **words, GError **error)
{
    lw_strings names = {0};
    for (const order *each = orders; each < orders + G_N_ELEMENTS(orders); each++) {
        LW_PUSH(arena, names, each->name);
        if (!g_str_equal(each->name, words[0]))
            continue;
        if (g_strv_length(words + 1) <= each->most_operands)
            return each;
        lw_fail(error, "`%s` takes %s", each->name, *each->operands ? each->operands : "nothing more");
        return NULL;
    }
    const char *nearest = lw_nearest_word(words[0], &names);
    lw_fail(error, "there is no command `%s`; %s`help` lists them", words[0],
            nearest ? lw_format(arena, "did you mean `%s`? ", nearest) : "");
    return NULL;
}

bool lw_obey(lw_desk *desk, const char *line)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = NULL;
    line += strspn(line, " \t\r");
    if (!*line || *line == '#')
        return true;
    const order *chosen =
        g_shell_parse_argv(line, NULL, &words, &error) ? order_for(arena, words, &error) : NULL;
    if (chosen) {
        call c = {desk, desk->live, lw_new_reply(arena, chosen->event), words + 1};
        /* What was saved a moment ago is what the user means. */
        if (chosen->run != quit && (chosen->run != try_text || words[1]))
            lw_try_saved(desk);
        if (!desk->is_over && chosen->run(&c, &error) && c.reply.page.paragraphs.count)
            desk->tell(desk->self, &c.reply);
    }
    if (error)
        tell_refusal(desk, error->message);
    return !error;
}
