/* A plug-in's own process: it opens the file, runs its passes, and writes down what they say. */
#include "advisors/plugins/guest.h"

#include "rewrite/edits.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct lw_api_advice {
    const lw_loop *loop;
    const char *id, *message;
    lw_range at;
    bool changes_results;
    lw_edits edits;
};

typedef struct {
    lw_api_pass run;
    void *data;
} pass;
typedef LW_VEC(pass) passes;

static struct {
    lw_arena *arena;
    FILE *channel;
    lw_api api;
    const char *name;
    bool is_starting;
    passes analyses, advisors;
    const lw_plan *plan;
    const lw_plugin_findings *earlier;
    GHashTable *numbers; /* from each loop and each file to its index */
    GHashTable *facts;   /* from "LOOP NAME" to the value */
    LW_VEC(lw_api_advice *) advices;
} guest;

static void send_message(lw_message message, const char *id, const char *text)
{
    /* Each is flushed, so that the parent knows how far a plug-in got before it crashed. */
    if (fwrite(&message, sizeof message, 1, guest.channel) != 1 ||
        fprintf(guest.channel, "%s%c%s%c", id ? id : "", 0, text ? text : "", 0) < 0 ||
        fflush(guest.channel) != 0)
        _exit(1);
}

G_GNUC_NORETURN static void give_up(const char *text)
{
    send_message((lw_message){.kind = LW_MESSAGE_FAILURE}, NULL, text);
    _exit(0);
}

static uint32_t number_of(const void *loop_or_file)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(guest.numbers, loop_or_file));
}

/* ---- What the plug-in calls ---- */

static void fail(const char *message)
{
    give_up(lw_format(guest.arena, "it says: %s", message ? message : "that it failed"));
}

static void require_starting(const char *function)
{
    if (!guest.is_starting)
        give_up(lw_format(guest.arena, "it calls %s after its start function has returned", function));
}

static void add_analysis(lw_api_pass run, void *data)
{
    require_starting("add_analysis");
    LW_PUSH(guest.arena, guest.analyses, (pass){run, data});
}

static void add_advisor(lw_api_pass run, void *data)
{
    require_starting("add_advisor");
    LW_PUSH(guest.arena, guest.advisors, (pass){run, data});
}

static void add_lesson(const char *id, const char *markdown)
{
    require_starting("add_lesson");
    send_message((lw_message){.kind = LW_MESSAGE_LESSON}, id, markdown);
}

static char *fact_key(const lw_api_loop *loop, const char *name)
{
    return lw_format(guest.arena, "%u %s", number_of(loop), name);
}

static void record(const lw_api_loop *loop, const char *name, const char *value)
{
    if (!loop || !name)
        return;
    g_hash_table_insert(guest.facts, fact_key(loop, name), lw_strdup(guest.arena, value ? value : ""));
    send_message((lw_message){.kind = LW_MESSAGE_FACT, .loop = number_of(loop)}, name, value);
}

static const char *fact(const lw_api_loop *loop, const char *plugin, const char *name)
{
    if (!loop || !plugin || !name)
        return NULL;
    if (g_str_equal(plugin, guest.name))
        return g_hash_table_lookup(guest.facts, fact_key(loop, name));
    lw_plugin_facts facts = lw_plugin_facts_on(guest.earlier, (const lw_loop *)loop);
    LW_EACH(each, facts)
        if (g_str_equal(each->plugin, plugin) && g_str_equal(each->name, name))
            return each->value;
    return NULL;
}

static lw_api_advice *advise(const lw_api_loop *loop, const char *id, const lw_api_node *place,
                             const char *message)
{
    if (!loop)
        return NULL;
    lw_api_advice *advice = LW_NEW(guest.arena, lw_api_advice);
    advice->loop = (const lw_loop *)loop;
    advice->id = lw_strdup(guest.arena, id ? id : "");
    advice->message = lw_strdup(guest.arena, message ? message : "");
    advice->at = lw_origin_of_node(place).range;
    if (!advice->at.file)
        advice->at = advice->loop->stmt->origin.range;
    LW_PUSH(guest.arena, guest.advices, advice);
    return advice;
}

static void changes_results(lw_api_advice *advice)
{
    if (advice)
        advice->changes_results = true;
}

static bool clashes(const lw_edit *a, const lw_edit *b)
{
    return a->begin < b->end && b->begin < a->end;
}

static bool add_edits(lw_api_advice *advice, const lw_api_node *node, const lw_edit *edits, size_t count)
{
    if (!advice || !guest.api.is_editable(node) ||
        lw_origin_of_node(node).range.file != advice->loop->stmt->origin.range.file)
        return false;
    LW_EACH(earlier, advice->edits)
        for (size_t i = 0; i < count; i++)
            if (clashes(earlier, &edits[i]))
                return false;
    for (size_t i = 0; i < count; i++) {
        lw_edit edit = edits[i];
        edit.text = lw_strdup(guest.arena, edit.text ? edit.text : "");
        LW_PUSH(guest.arena, advice->edits, edit);
    }
    return true;
}

static bool replace(lw_api_advice *advice, const lw_api_node *node, const char *text)
{
    lw_range range = lw_origin_of_node(node).range;
    return add_edits(advice, node, &(lw_edit){range.begin, range.end, text, G_MAXINT}, 1);
}

/* At one offset, what closes comes first, the inner before the outer; then what opens, the outer first. */
static bool surround(lw_api_advice *advice, const lw_api_node *node, const char *before, const char *after)
{
    lw_range range = lw_origin_of_node(node).range;
    int depth = advice ? (int)advice->edits.count + 1 : 0;
    const lw_edit edits[] = {{range.begin, range.begin, before, depth},
                             {range.end, range.end, after, -depth}};
    return add_edits(advice, node, edits, G_N_ELEMENTS(edits));
}

/* ---- Running it ---- */

static const lw_api_plugin *open_plugin(const char *path)
{
    /* With no slash, dlopen would search the library folders. */
    void *library = dlopen(g_canonicalize_filename(path, NULL), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        give_up(
            lw_format(guest.arena, "it cannot be loaded (%s); build it with `cc -shared -fPIC`", dlerror()));
    const lw_api_plugin *plugin = dlsym(library, "lw_plugin");
    if (!plugin)
        give_up(
            "it is a library but no plug-in, as it has no LW_PLUGIN(name, start) from <loopwright/plugin.h>");
    if (plugin->version > LW_API_VERSION)
        give_up(
            lw_format(guest.arena,
                      "it was built for version %u of the plug-in API, and this loopwright has version %d; "
                      "install a newer loopwright, or build it against this one's header",
                      plugin->version, LW_API_VERSION));
    if (!plugin->version || !plugin->name || !plugin->start)
        give_up("its LW_PLUGIN lacks a name or a start function");
    return plugin;
}

static void run_passes(const passes *all)
{
    LW_EACH(each, *all)
        LW_EACH(loop, *lw_all_loops(guest.plan->loops)) {
            alarm(LW_GUEST_SECONDS);
            send_message((lw_message){.kind = LW_MESSAGE_VISIT, .loop = number_of(*loop)}, NULL, NULL);
            each->run(&guest.api, (const lw_api_loop *)*loop, each->data);
        }
}

/* The edits become one, from the first of them to the last. */
static void send_rewrite(const lw_api_advice *advice)
{
    const lw_file *file = advice->loop->stmt->origin.range.file;
    lw_message message = {.kind = LW_MESSAGE_REWRITE, .loop = number_of(advice->loop), .begin = UINT32_MAX};
    LW_EACH(edit, advice->edits) {
        message.begin = MIN(message.begin, edit->begin);
        message.end = MAX(message.end, edit->end);
    }
    size_t size = 0;
    const char *whole = lw_apply_edits(guest.arena, file, &advice->edits, &size);
    if (!whole)
        give_up(lw_format(guest.arena, "the edits of its `%s` advice overlap", advice->id));
    GString *text =
        g_string_new_len(whole + message.begin, (gssize)(size - message.begin - (file->size - message.end)));
    /* Whoever applies a replacement gives its newlines the file's own form. */
    g_string_replace(text, "\r\n", "\n", 0);
    send_message(message, NULL, text->str);
}

static void run_on_program(void)
{
    const lw_loops *loops = lw_all_loops(guest.plan->loops);
    const lw_program *program = guest.plan->program;
    for (size_t i = 0; i < loops->count; i++)
        g_hash_table_insert(guest.numbers, (void *)loops->items[i], GSIZE_TO_POINTER(i));
    for (size_t i = 0; i < program->files.count; i++)
        g_hash_table_insert(guest.numbers, (void *)program->files.items[i], GSIZE_TO_POINTER(i));
    run_passes(&guest.analyses);
    run_passes(&guest.advisors);
    LW_EACH(each, guest.advices) {
        const lw_api_advice *advice = *each;
        lw_range at = advice->at;
        send_message((lw_message){LW_MESSAGE_ADVICE, number_of(advice->loop), number_of(at.file), at.begin,
                                  at.end, at.line, at.column, advice->changes_results},
                     advice->id, advice->message);
        if (advice->edits.count)
            send_rewrite(advice);
    }
}

static lw_api whole_api(void)
{
    lw_api api = lw_reading_api(guest.arena, guest.plan);
    api.version = LW_API_VERSION;
    api.add_analysis = add_analysis;
    api.add_advisor = add_advisor;
    api.add_lesson = add_lesson;
    api.fail = fail;
    api.record = record;
    api.fact = fact;
    api.advise = advise;
    api.changes_results = changes_results;
    api.replace = replace;
    api.surround = surround;
    return api;
}

void lw_be_guest(const char *path, const lw_plan *plan, const lw_plugin_findings *earlier, int channel)
{
    guest.arena = lw_arena_new();
    guest.channel = fdopen(channel, "wb");
    if (!guest.channel)
        _exit(1);
    guest.plan = plan;
    guest.earlier = earlier;
    guest.numbers = lw_pointer_map(guest.arena);
    guest.facts = lw_string_map(guest.arena);
    guest.api = whole_api();

    alarm(LW_GUEST_SECONDS);
    const lw_api_plugin *plugin = open_plugin(path);
    guest.name = plugin->name;
    send_message((lw_message){.kind = LW_MESSAGE_NAME}, plugin->name, NULL);
    guest.is_starting = true;
    plugin->start(&guest.api);
    guest.is_starting = false;
    if (plan)
        run_on_program();
    send_message((lw_message){.kind = LW_MESSAGE_DONE}, NULL, NULL);
    _exit(0);
}
