/* Each directive in the words of OpenACC and of OpenMP. */
#include "advisors/writers/directives/offload.h"

#include <string.h>

enum { WIDTH = 92 };

bool lw_has_word(const lw_strings *words, const char *word)
{
    LW_EACH(known, *words)
        if (g_str_equal(*known, word))
            return true;
    return false;
}

void lw_add_once(lw_arena *arena, lw_strings *words, const char *word)
{
    if (!lw_has_word(words, word))
        LW_PUSH(arena, *words, word);
}

typedef struct {
    lw_arena *arena;
    GString *text;
    size_t line_start;
} directive;

static directive start(lw_arena *arena, lw_dialect dialect, const char *name)
{
    directive out = {arena, g_string_new(dialect == LW_OPENACC ? "#pragma acc " : "#pragma omp "), 0};
    g_string_append(out.text, name);
    return out;
}

static void add_text(directive *out, const char *text)
{
    if (out->text->len - out->line_start + strlen(text) > WIDTH) {
        g_string_append(out->text, " \\\n   ");
        out->line_start = out->text->len;
    }
    g_string_append_printf(out->text, " %s", text);
}

/* `opening` is "private(" or "map(to: ". */
static void add_list(directive *out, const char *opening, const lw_strings *items)
{
    for (size_t i = 0; i < items->count; i++)
        add_text(out, lw_format(out->arena, "%s%s%s", i ? "" : opening, items->items[i],
                                i + 1 < items->count ? "," : ")"));
}

static const char *finish(directive *out, const char *condition)
{
    /* A short condition stays on one line. */
    g_auto(GStrv) parts =
        g_strsplit(condition ? condition : "", " && ", condition && strlen(condition) < WIDTH / 2);
    for (char **part = parts; *part; part++)
        add_text(out,
                 lw_format(out->arena, "%s%s%s", part == parts ? "if(" : "", *part, part[1] ? " &&" : ")"));
    return lw_arena_adopt(out->arena, g_string_free(out->text, false), g_free);
}

const char *lw_folded(lw_arena *arena, const char *condition)
{
    g_auto(GStrv) parts = g_strsplit(condition, " && ", 0);
    g_autofree char *text = g_strjoinv(strlen(condition) < WIDTH ? " && " : " &&\n    ", parts);
    return lw_strdup(arena, text);
}

static void add_data(directive *out, lw_dialect dialect, const lw_data_clauses *clauses)
{
    static const char *const openings[][LW_DIRECTION_COUNT] = {
        [LW_OPENACC] = {"copyin(", "copyout(", "copy(", "create(", "present("},
        [LW_OPENMP] = {"map(to: ", "map(from: ", "map(tofrom: ", "map(alloc: ", "map(alloc: "},
    };
    for (lw_copying way = 0; way < LW_DIRECTION_COUNT && dialect != LW_HOST_THREADS; way++)
        add_list(out, openings[dialect][way], &clauses->sections[way]);
}

static void add_scalars(directive *out, const lw_shared_loop *level)
{
    add_list(out, "private(", &level->privates);
    add_list(out, "lastprivate(", &level->last_privates);
    LW_EACH(reduction, level->reductions)
        add_text(out, lw_format(out->arena, "reduction(%s)", *reduction));
}

const char *lw_data_directive(const lw_offload *offload, const lw_data_clauses *clauses,
                              const char *condition)
{
    directive out =
        start(offload->arena, offload->dialect, offload->dialect == LW_OPENACC ? "data" : "target data");
    add_data(&out, offload->dialect, clauses);
    return finish(&out, condition);
}

const char *lw_update_directive(const lw_offload *offload, bool to_host, const lw_strings *sections,
                                const char *condition)
{
    bool is_openacc = offload->dialect == LW_OPENACC;
    directive out = start(offload->arena, offload->dialect, is_openacc ? "update" : "target update");
    add_list(&out, is_openacc ? (to_host ? "self(" : "device(") : (to_host ? "from(" : "to("), sections);
    if (is_openacc)
        add_text(&out, "if_present");
    return finish(&out, condition);
}

const char *lw_loop_directive(const lw_construct *construct, const lw_geometry *geometry,
                              const lw_data_clauses *clauses, const char *condition)
{
    static const char *const names[][3] = {
        [LW_OPENACC] = {"serial", "parallel loop gang", "parallel loop gang vector"},
        [LW_OPENMP] = {"target", "target teams distribute", "target teams distribute parallel for"},
        [LW_HOST_THREADS] = {NULL, NULL, "parallel for"},
    };
    const char *name = names[construct->dialect][!construct->depth ? 0 : construct->lanes.count ? 1 : 2];
    if (geometry->has_workers)
        name = construct->lanes.count ? "parallel loop gang worker" : "parallel loop gang worker vector";
    directive out = start(construct->arena, construct->dialect, name);
    if (construct->depth > 1)
        add_text(&out, lw_format(out.arena, "collapse(%zu)", construct->depth));
    if (geometry->gangs)
        add_text(&out, lw_format(out.arena, "num_gangs(%s)", geometry->gangs));
    if (geometry->workers)
        add_text(&out, lw_format(out.arena, "num_workers(%s)", geometry->workers));
    add_scalars(&out, &construct->outer);
    add_data(&out, construct->dialect, clauses);
    return finish(&out, condition);
}

const char *lw_lane_directive(const lw_construct *construct, const lw_shared_loop *level,
                              const char *condition)
{
    directive out = start(construct->arena, construct->dialect,
                          construct->dialect == LW_OPENACC ? "loop vector" : "parallel for");
    add_scalars(&out, level);
    return finish(&out, construct->dialect == LW_OPENACC ? NULL : condition);
}
