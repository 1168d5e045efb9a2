#include "session/checking.h"

#include "analyses/directives/ids.h"
#include "base/error.h"
#include "base/paths.h"
#include "front/directives.h"

#include <stdlib.h>
#include <string.h>

lw_check_input lw_directives_of(const lw_session *session)
{
    return (lw_check_input){session->arena, session->program, session->whole, session->loops,
                            lw_read_directives(session->arena, session->program)};
}

static bool has_error(const lw_findings *findings, const lw_directive *directive)
{
    LW_EACH(finding, *findings)
        if ((*finding)->directive == directive && (*finding)->severity == LW_ERROR)
            return true;
    return false;
}

void lw_trust_directives(const lw_session *session, lw_loop_facts *loops)
{
    lw_check_input input = lw_directives_of(session);
    lw_findings findings = lw_check_sharing(&input);
    LW_EACH(directive, input.directives->all) {
        lw_loops vouched = lw_loops_vouched_for(&input, *directive);
        LW_EACH(loop, vouched)
            if ((*loop)->verdict == LW_UNKNOWN && !has_error(&findings, *directive))
                lw_assume_independent(loops, *loop, NULL);
    }
}

bool lw_is_check_id(const char *id)
{
    static const char *const ids[] = {LW_CHECK_IDS, NULL};
    return g_strv_contains(ids, id);
}

static bool stands_at(lw_arena *arena, const lw_finding *finding, const char *place)
{
    const char *colon = strchr(place, ':') ? strrchr(place, ':') : strchr(place, 0);
    const char *path = lw_format(arena, "%.*s", (int)(colon - place), place);
    g_autofree char *here = g_get_current_dir();
    return *colon && strtoul(colon + 1, NULL, 10) == finding->at.line &&
           g_str_equal(lw_real_path(arena, path, here), finding->at.file->real_path);
}

const lw_changes *lw_changes_for_finding(const lw_session *session, const char *id, const char *place,
                                         GError **error)
{
    lw_check_input input = lw_directives_of(session);
    lw_findings findings = lw_check_directives(&input);
    lw_advice advice = {.id = id};
    const lw_finding *found = NULL;
    LW_EACH(each, findings) {
        const lw_fix *fix = &(*each)->fix;
        if (!g_str_equal((*each)->id, id) || !stands_at(session->arena, *each, place))
            continue;
        found = *each;
        bool adds_more = advice.replacement && fix->replacement && fix->replaces.begin == fix->replaces.end &&
                         advice.replaces.begin == fix->replaces.begin &&
                         advice.replaces.end == fix->replaces.end;
        if (adds_more)
            advice.replacement = lw_format(session->arena, "%s%s", advice.replacement, fix->replacement);
        else if (!advice.replacement)
            advice = (lw_advice){id, .replacement = fix->replacement, .replaces = fix->replaces};
    }
    if (advice.replacement)
        return lw_changes_for_advice(session, place, &advice, error);
    if (found)
        lw_fail(
            error,
            "`%s` at %s has no fix that loopwright can make; `loopwright explain %s` shows how to write one",
            id, place, id);
    else
        lw_fail(error, "there is no `%s` at %s; `loopwright check` lists the findings and their lines", id,
                place);
    return NULL;
}
