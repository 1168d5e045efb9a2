/* The host's side of plug-ins: it starts each in a child process, and checks all that comes back. */
#include "advisors/lessons/lessons.h"
#include "advisors/plugins/guest.h"
#include "base/child.h"
#include "base/error.h"
#include "base/words.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PRINTED_BYTES_SHOWN = 2000 };

typedef struct {
    const char *path, *name;
    GHashTable *lessons; /* a set of ids */
} plugin;

struct lw_plugins {
    LW_VEC(plugin) all;
};

typedef struct {
    lw_advices advices;
    lw_plugin_facts facts;
} finding;

struct lw_plugin_findings {
    GHashTable *by_loop;
};

typedef struct {
    lw_message head;
    const char *id, *text;
} message;
typedef LW_VEC(message) messages;

/* ---- Hearing from a child ---- */

/* What a plug-in prints must reach neither the JSON nor the screen. */
static void redirect_streams(int printed)
{
    if (dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) < 0 || dup2(printed, STDOUT_FILENO) < 0 ||
        dup2(printed, STDERR_FILENO) < 0)
        _exit(1);
}

static messages read_messages(lw_arena *arena, int channel)
{
    messages all = {0};
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(channel, false, NULL);
    size_t size = mapped ? g_mapped_file_get_length(mapped) : 0;
    char *next = lw_alloc(arena, size + 2), *end = next + size; /* the two NULs end a torn message */
    if (size)
        memcpy(next, g_mapped_file_get_contents(mapped), size);
    while (end - next > (ptrdiff_t)sizeof(lw_message)) {
        message each = {.id = next + sizeof(lw_message)};
        memcpy(&each.head, next, sizeof each.head);
        each.text = strchr(each.id, '\0') + 1;
        next = strchr(each.text, '\0') + 1;
        LW_PUSH(arena, all, each);
    }
    return all;
}

static const lw_loop *loop_of(const lw_plan *plan, const message *about)
{
    const lw_loops *loops = plan ? lw_all_loops(plan->loops) : NULL;
    return loops && about->head.loop < loops->count ? loops->items[about->head.loop] : NULL;
}

static const char *how_it_ended(lw_arena *arena, const lw_plan *plan, const messages *said, int status)
{
    const char *where = "while starting";
    LW_EACH(each, *said) {
        if (each->head.kind == LW_MESSAGE_FAILURE)
            return each->text;
        if (each->head.kind == LW_MESSAGE_VISIT && loop_of(plan, each))
            where = lw_format(arena, "on the loop at %s", loop_of(plan, each)->id);
    }
    const char *what = !WIFSIGNALED(status) ? "ended its process"
                       : WTERMSIG(status) == SIGALRM
                           ? lw_format(arena, "took over %d s", LW_GUEST_SECONDS)
                           : lw_format(arena, "crashed (%s)", g_strsignal(WTERMSIG(status)));
    return lw_format(arena, "it %s %s; correct it, or leave out its --plugin", what, where);
}

static bool converse(lw_arena *arena, const char *path, const lw_plan *plan,
                     const lw_plugin_findings *earlier, messages *said, GError **error)
{
    /* The pipe does not block, so it keeps the start of what is printed and drops the rest. */
    int printed[2] = {-1, -1};
    int channel = memfd_create("plug-in", MFD_CLOEXEC);
    pid_t child = channel >= 0 && pipe2(printed, O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
    if (child == 0) {
        lw_leave_parent();
        redirect_streams(printed[1]);
        lw_be_guest(path, plan, earlier, channel);
    }
    bool finished = child > 0 || lw_fail(error, "no process could be started for it: %s", g_strerror(errno));
    if (child > 0) {
        int status = 0;
        while (waitpid(child, &status, 0) < 0 && errno == EINTR)
            continue;
        *said = read_messages(arena, channel);
        char text[PRINTED_BYTES_SHOWN + 1] = "";
        bool has_printed = read(printed[0], text, PRINTED_BYTES_SHOWN) > 0;
        if (!said->count || said->items[said->count - 1].head.kind != LW_MESSAGE_DONE)
            finished = lw_fail(error, "%s%s%s", how_it_ended(arena, plan, said, status),
                               has_printed ? "\nIt printed:\n" : "", g_strchomp(text));
    }
    close(channel);
    close(printed[0]);
    close(printed[1]);
    return finished;
}

/* ---- Loading ---- */

static bool check_file(const char *path, GError **error)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return lw_fail(error, "%s; give the path of its .so file, as no folder is searched",
                       g_strerror(errno));
    return S_ISREG(about.st_mode) || lw_fail(error, "it is not a file; give the path of its .so file");
}

static bool check_spelling(const char *what, const char *word, GError **error)
{
    return lw_is_id(word) ||
           lw_fail(error, "`%s` cannot be %s; use lower-case words joined by hyphens", word, what);
}

static bool take_name(const lw_plugins *others, plugin *loaded, const char *name, GError **error)
{
    LW_EACH(other, others->all)
        if (g_str_equal(other->name, name))
            return lw_fail(error, "its name, `%s`, is also that of %s; name only one of them", name,
                           other->path);
    loaded->name = name;
    return check_spelling("its name", name, error);
}

/* Lessons last as long as the process, in which one command may load its plug-ins twice. */
static bool take_lesson(plugin *loaded, const message *lesson, GError **error)
{
    static GHashTable *owners; /* from a lesson's id to its plug-in's name */
    if (!owners)
        owners = g_hash_table_new(g_str_hash, g_str_equal);
    const char *owner = g_hash_table_lookup(owners, lesson->id);
    bool is_first = g_hash_table_add(loaded->lessons, (void *)lesson->id);
    if (owner && !g_str_equal(owner, loaded->name))
        return lw_fail(error,
                       "its lesson `%s` has the same id as one of the plug-in %s; name only one of them",
                       lesson->id, owner);
    if (owner && is_first)
        return true;
    g_autofree char *page =
        g_strdup_printf("%s\n\nThis lesson is from the plug-in %s.\n", lesson->text, loaded->name);
    if (!lw_add_lesson(lesson->id, page, error))
        return false;
    g_hash_table_insert(owners, g_strdup(lesson->id), g_strdup(loaded->name));
    return true;
}

static bool load(lw_arena *arena, lw_plugins *plugins, const char *path, GError **error)
{
    plugin loaded = {lw_strdup(arena, path), "", lw_string_map(arena)};
    messages said = {0};
    if (!check_file(path, error) || !converse(arena, path, NULL, NULL, &said, error))
        return false;
    LW_EACH(each, said)
        if ((each->head.kind == LW_MESSAGE_NAME && !take_name(plugins, &loaded, each->id, error)) ||
            (each->head.kind == LW_MESSAGE_LESSON && !take_lesson(&loaded, each, error)))
            return false;
    LW_PUSH(arena, plugins->all, loaded);
    return true;
}

const lw_plugins *lw_load_plugins(lw_arena *arena, char *const *paths, GError **error)
{
    lw_plugins *plugins = LW_NEW(arena, lw_plugins);
    for (; paths && *paths; paths++)
        if (!load(arena, plugins, *paths, error)) {
            g_prefix_error(error, "plug-in %s: ", *paths);
            return NULL;
        }
    return plugins;
}

/* ---- Running ---- */

/* One plug-in's messages on their way into the findings. */
typedef struct {
    lw_arena *arena;
    const lw_plan *plan;
    const plugin *plugin;
    lw_plugin_findings *findings;
} intake;

static finding *finding_on(const intake *in, const lw_loop *loop)
{
    finding *found = g_hash_table_lookup(in->findings->by_loop, loop);
    if (!found)
        g_hash_table_insert(in->findings->by_loop, (void *)loop, found = LW_NEW(in->arena, finding));
    return found;
}

/* On one line, so that it cannot pass for another of loopwright's. */
static char *one_line(lw_arena *arena, const char *text)
{
    return g_strstrip(g_strdelimit(lw_strdup(arena, text), "\r\n\t", ' '));
}

static bool take_fact(const intake *in, const lw_loop *loop, const message *said, GError **error)
{
    if (!check_spelling("a fact's name", said->id, error))
        return false;
    lw_plugin_fact fact = {in->plugin->name, said->id, one_line(in->arena, said->text)};
    lw_plugin_facts *facts = &finding_on(in, loop)->facts;
    LW_EACH(earlier, *facts)
        if (earlier->plugin == fact.plugin && g_str_equal(earlier->name, fact.name)) {
            *earlier = fact;
            return true;
        }
    LW_PUSH(in->arena, *facts, fact);
    return true;
}

static bool is_garbled(GError **error)
{
    return lw_fail(error, "what came back from it is garbled; it may have written outside its own memory");
}

static bool take_rewrite(const lw_loop *loop, lw_advice *advice, const message *said, GError **error)
{
    const lw_file *file = loop->stmt->origin.range.file;
    if (!file->text || said->head.begin > said->head.end || said->head.end > file->size)
        return is_garbled(error);
    if (advice->changes_results)
        return lw_fail(error, "its `%s` advice changes the results, and so may have no rewrite", advice->id);
    advice->replacement = said->text;
    advice->replaces = (lw_range){.file = file, .begin = said->head.begin, .end = said->head.end};
    return true;
}

/* The message itself begins by naming the plug-in, so that no view can leave that out or cut it off. */
static const char *signed_message(lw_arena *arena, const lw_loop *loop, const lw_advice *advice,
                                  const char *text)
{
    lw_range whole = loop->stmt->origin.range, at = advice->at;
    const char *place = at.file != whole.file   ? lw_format(arena, ", at %s:%u", at.file->path, at.line)
                        : at.line != whole.line ? lw_format(arena, ", on line %u", at.line)
                                                : "";
    return lw_format(arena, "From the plug-in %s%s%s: %s", advice->plugin, place,
                     advice->replacement ? " (rewrite not proven by loopwright)" : "", one_line(arena, text));
}

static bool take_advice(const intake *in, const lw_loop *loop, const message *said, GError **error)
{
    lw_message head = said->head;
    if (head.file >= in->plan->program->files.count)
        return is_garbled(error);
    if (!g_hash_table_contains(in->plugin->lessons, said->id))
        return lw_fail(error,
                       "its advice `%s` has no lesson of its own; its start function must call add_lesson",
                       said->id);
    lw_advices *advices = &finding_on(in, loop)->advices;
    LW_EACH(earlier, *advices)
        if (g_str_equal(earlier->id, said->id))
            return lw_fail(error, "it gives the advice `%s` twice on the loop at %s; one may have many edits",
                           said->id, loop->id);
    lw_advice advice = {
        .id = said->id,
        .changes_results = head.changes_results,
        .plugin = in->plugin->name,
        .at = {in->plan->program->files.items[head.file], head.begin, head.end, head.line, head.column},
    };
    /* There is always a next message, as the last is DONE. */
    if (said[1].head.kind == LW_MESSAGE_REWRITE && !take_rewrite(loop, &advice, &said[1], error))
        return false;
    advice.message = signed_message(in->arena, loop, &advice, said->text);
    LW_PUSH(in->arena, *advices, advice);
    return true;
}

static bool run(const intake *in, GError **error)
{
    messages said = {0};
    if (!converse(in->arena, in->plugin->path, in->plan, in->findings, &said, error))
        return false;
    LW_EACH(each, said) {
        if (each->head.kind != LW_MESSAGE_FACT && each->head.kind != LW_MESSAGE_ADVICE)
            continue;
        const lw_loop *loop = loop_of(in->plan, each);
        if (!loop)
            return is_garbled(error);
        if (!(each->head.kind == LW_MESSAGE_FACT ? take_fact : take_advice)(in, loop, each, error))
            return false;
    }
    return true;
}

const lw_plugin_findings *lw_run_plugins(lw_arena *arena, const lw_plugins *plugins, const lw_plan *plan,
                                         GError **error)
{
    lw_plugin_findings *findings = LW_NEW(arena, lw_plugin_findings);
    findings->by_loop = lw_pointer_map(arena);
    for (size_t i = 0; plugins && i < plugins->all.count; i++) {
        const plugin *each = &plugins->all.items[i];
        if (!run(&(intake){arena, plan, each, findings}, error)) {
            g_prefix_error(error, "plug-in %s: ", each->path);
            return NULL;
        }
    }
    return findings;
}

static finding found_on(const lw_plugin_findings *findings, const lw_loop *loop)
{
    const finding *found = findings ? g_hash_table_lookup(findings->by_loop, loop) : NULL;
    return found ? *found : (finding){0};
}

lw_advices lw_plugin_advice_on(const lw_plugin_findings *findings, const lw_loop *loop)
{
    return found_on(findings, loop).advices;
}

lw_plugin_facts lw_plugin_facts_on(const lw_plugin_findings *findings, const lw_loop *loop)
{
    return found_on(findings, loop).facts;
}
