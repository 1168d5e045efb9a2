#include "ui/course/steps.h"

#include "ui/course/course_files.h"

#include <string.h>

static const struct {
    const char *id;
    lw_task task;
    const char *lesson;
} outline[] = {
    {"independent", LW_TASK_VERDICT, "parallel"},   {"neighbour", LW_TASK_VERDICT, "flow-dependence"},
    {"formula", LW_TASK_EDIT, "flow-dependence"},   {"temporary", LW_TASK_VERDICT, "parallel"},
    {"leftover", LW_TASK_EDIT, "carried-scalar"},   {"total", LW_TASK_VERDICT, "reduction"},
    {"overwrite", LW_TASK_EDIT, "array-expansion"}, {"pointers", LW_TASK_VERDICT, "may-overlap"},
    {"printing", LW_TASK_EDIT, "input-output"},     {"library", LW_TASK_VERDICT, "unknown-call"},
    {"nest", LW_TASK_INDEPENDENT, "interchange"},   {"paying", LW_TASK_PORTED, "too-small"},
};

/* Embedded text ends in a NUL, and lasts as long as the process. */
static const char *embedded(const char *name, const char *suffix)
{
    g_autofree char *path = g_strconcat("/loopwright/course/", name, suffix, NULL);
    g_autoptr(GBytes) bytes = g_resource_lookup_data(lw_course_get_resource(), path, 0, NULL);
    return g_bytes_get_data(bytes, NULL);
}

/* A page is "# TITLE", the introduction, and then sections headed "## Hint" and "## Afterwards". */
static void read_page(lw_arena *arena, lw_step *step)
{
    g_auto(GStrv) sections = g_strsplit(embedded(step->id, ".md") + strlen("# "), "\n## ", -1);
    for (char **section = sections; *section; section++) {
        g_auto(GStrv) parts = g_strsplit(*section, "\n\n", 2);
        const char *body = lw_strdup(arena, parts[1]);
        if (section == sections) {
            step->title = lw_strdup(arena, parts[0]);
            step->introduction = body;
        } else if (g_str_equal(parts[0], "Hint")) {
            LW_PUSH(arena, step->hints, body);
        } else {
            step->moral = body;
        }
    }
}

lw_steps lw_course_steps(lw_arena *arena)
{
    lw_steps steps = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(outline); i++) {
        lw_step step = {outline[i].id, outline[i].task, outline[i].lesson,
                        .program = embedded(outline[i].id, ".c")};
        read_page(arena, &step);
        LW_PUSH(arena, steps, step);
    }
    return steps;
}

const char *lw_course_driver(void)
{
    return embedded("driver", ".c");
}
