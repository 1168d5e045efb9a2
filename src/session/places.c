/* From FILE:LINE, as a user writes it, to a loop. */
#include "session/session.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static const lw_file *find_file(const lw_program *program, const char *name, GError **error)
{
    g_autofree char *real_path = realpath(name, NULL);
    g_autofree char *ending = g_strconcat("/", name, NULL);
    LW_EACH(file, program->files)
        if (g_str_equal((*file)->path, name) || g_strcmp0((*file)->real_path, real_path) == 0)
            return *file;
    const lw_file *found = NULL;
    LW_EACH(file, program->files) {
        if ((*file)->is_system || !g_str_has_suffix((*file)->real_path, ending))
            continue;
        if (found) {
            lw_fail(error, "`%s` could be %s or %s; give more of its path", name, found->path, (*file)->path);
            return NULL;
        }
        found = *file;
    }
    if (!found)
        lw_fail(error, "`%s` is not among the files that were read; name it in the input too", name);
    return found;
}

static gint64 lines_away(const lw_loop *loop, gint64 line)
{
    return ABS(loop->stmt->origin.range.line - line);
}

static const lw_loop *nearest_loop(const lw_loops *loops, const lw_file *file, gint64 line)
{
    const lw_loop *nearest = NULL;
    LW_EACH(loop, *loops)
        if ((*loop)->stmt->origin.range.file == file &&
            (!nearest || lines_away(*loop, line) < lines_away(nearest, line)))
            nearest = *loop;
    return nearest;
}

const lw_loop *lw_find_loop(const lw_session *session, const char *place, GError **error)
{
    const lw_loops *loops = lw_all_loops(session->loops);
    LW_EACH(loop, *loops)
        if (g_str_equal((*loop)->id, place))
            return *loop;

    const char *colon = strrchr(place, ':');
    gint64 line;
    if (!colon || !g_ascii_string_to_signed(colon + 1, 10, 1, G_MAXUINT32, &line, NULL)) {
        lw_fail(error, "`%s` does not name a loop; write FILE:LINE, or an id that `analyze` prints", place);
        return NULL;
    }
    g_autofree char *name = g_strndup(place, colon - place);
    const lw_file *file = find_file(session->program, name, error);
    if (!file)
        return NULL;
    const lw_loop *nearest = nearest_loop(loops, file, line);
    if (nearest && lines_away(nearest, line) == 0)
        return nearest;
    if (nearest)
        lw_fail(error, "no loop starts at %s; the nearest starts at %s:%u", place, name,
                nearest->stmt->origin.range.line);
    else
        lw_fail(error, "no loop was found in %s", name);
    return NULL;
}
