/* The checks in order, and the list of what they find. */
#include "analyses/directives/checker.h"

#include <stdlib.h>
#include <string.h>

const char *lw_severity_name(lw_severity severity)
{
    static const char *const names[] = {"error", "warning", "note"};
    return names[severity];
}

lw_finding *lw_report(lw_checker *c, const lw_directive *directive, const void *subject, lw_severity severity,
                      const char *id, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    lw_finding *finding = LW_NEW(c->input.arena, lw_finding);
    *finding = (lw_finding){id,
                            severity,
                            directive->at,
                            lw_arena_adopt(c->input.arena, g_strdup_vprintf(format, values), g_free),
                            .directive = directive,
                            .subject = subject};
    va_end(values);
    LW_EACH(known, c->findings) {
        bool is_same = subject ? (*known)->directive == directive && (*known)->subject == subject
                               : (*known)->at.file == directive->at.file &&
                                     (*known)->at.begin == directive->at.begin &&
                                     g_str_equal((*known)->message, finding->message);
        if (is_same && severity < (*known)->severity)
            *known = finding;
        if (is_same)
            return finding;
    }
    LW_PUSH(c->input.arena, c->findings, finding);
    return finding;
}

void lw_add_clue(lw_checker *c, lw_finding *finding, lw_range at, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = lw_arena_adopt(c->input.arena, g_strdup_vprintf(format, values), g_free);
    va_end(values);
    LW_PUSH(c->input.arena, finding->witness, (lw_clue){at.file && at.file->text ? at : finding->at, text});
}

/* ---- What is not checked ---- */

static bool check_form(lw_checker *c, const lw_directive *directive)
{
    if (directive->fault)
        lw_report(c, directive, NULL, directive->is_wrong ? LW_ERROR : LW_WARNING, LW_CHECK_BAD_DIRECTIVE,
                  "%s", directive->fault);
    else if (directive->parts & (LW_PART_OTHER | LW_PART_OTHER_BLOCK) &&
             !lw_enclosing(directive->outer, LW_PART_OTHER_BLOCK))
        lw_report(c, directive, NULL, LW_NOTE, LW_CHECK_NOT_CHECKED,
                  "`%s` is not modelled, so the code that it governs was not checked.", directive->name);
    return !directive->fault && lw_has_statement(directive) && !(directive->parts & LW_PART_OTHER_BLOCK);
}

static const lw_directive *find_within(const lw_checker *c, const lw_directive *outer, unsigned parts)
{
    LW_EACH(each, c->input.directives->all)
        for (const lw_directive *around = (*each)->outer; around && ((*each)->parts & parts);
             around = around->outer)
            if (around == outer)
                return *each;
    return NULL;
}

static bool is_modelled(lw_checker *c, const lw_team *team)
{
    const lw_directive *directive = team->directive;
    const lw_directive *other = find_within(c, directive, LW_PART_OTHER | LW_PART_OTHER_BLOCK);
    const lw_expr *lock = lw_find_call(directive->stmt, "^(omp_(set|test)_(nest_)?lock|pthread_\\w+lock)$");
    if (directive->stmt->function->error)
        lw_report(c, directive, NULL, LW_NOTE, LW_CHECK_NOT_CHECKED,
                  "Not checked, since %s does not compile.", directive->stmt->function->name);
    else if (lock)
        lw_add_clue(c,
                    lw_report(c, directive, NULL, LW_NOTE, LW_CHECK_NOT_CHECKED,
                              "Locks are not modelled, so this was not checked for races."),
                    lock->origin.range, "a lock is taken here");
    else if (other && team->loops.count)
        lw_report(c, directive, NULL, LW_NOTE, LW_CHECK_NOT_CHECKED,
                  "The loop holds `%s`, which is not modelled, so it was not checked for races.",
                  other->name);
    else
        return true;
    return false;
}

/* ---- The checks ---- */

static lw_checker new_checker(const lw_check_input *input)
{
    return (lw_checker){*input, .overlaps = lw_pointer_map(input->arena),
                        .protectors = lw_pointer_map(input->arena)};
}

static bool is_entered(lw_checker *c, const lw_team *team)
{
    const lw_loop *loop = lw_loop_of(c->input.loops, team->directive->stmt);
    if (!loop || !loop->is_unreachable)
        return true;
    lw_report(c, team->directive, NULL, LW_NOTE, LW_CHECK_NOT_CHECKED,
              "No run comes to this loop, so it was not checked.");
    return false;
}

static void check_sharing(lw_checker *c)
{
    lw_find_protectors(c);
    LW_EACH(each, c->input.directives->all) {
        lw_team team;
        if (!check_form(c, *each))
            continue;
        if (lw_team_of_region(c, *each, &team) && is_modelled(c, &team))
            lw_check_region(c, &team);
        if (lw_team_of(c, *each, &team) && is_modelled(c, &team) && is_entered(c, &team)) {
            lw_check_scalars(c, &team);
            lw_check_arrays(c, &team);
            lw_check_coalescing(c, &team);
            if (((*each)->parts & LW_PART_DISTRIBUTE) && find_within(c, *each, LW_PART_CRITICAL))
                lw_report(c, *each, NULL, LW_WARNING, LW_CHECK_UNPROVEN,
                          "`critical` keeps apart the threads of one team, but not the teams. Use atomic or "
                          "a reduction.");
        }
    }
}

static int by_place(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const lw_finding *a = *(lw_finding *const *)left, *b = *(lw_finding *const *)right;
    int order = strcmp(a->at.file->path, b->at.file->path);
    return order                      ? order
           : a->at.line != b->at.line ? (a->at.line < b->at.line ? -1 : 1)
                                      : (int)a->severity - (int)b->severity;
}

/* Pointers that a time loop swaps may overlap as far as a loop's facts go, but the trace tells them apart. */
static bool is_settled(const lw_checker *c, const lw_finding *finding)
{
    return finding->subject == &finding->directive->stmt && finding->severity == LW_WARNING &&
           g_hash_table_contains(c->overlaps, finding->directive) &&
           !g_hash_table_lookup(c->overlaps, finding->directive);
}

/* A header's directive is checked once for each unit that includes it. */
static lw_findings in_order(lw_checker *c)
{
    g_qsort_with_data((void *)c->findings.items, (int)c->findings.count, sizeof(lw_finding *), by_place,
                      NULL);
    lw_findings distinct = {0};
    GHashTable *seen = lw_string_map(c->input.arena);
    LW_EACH(each, c->findings)
        if (!is_settled(c, *each) &&
            g_hash_table_add(seen, lw_format(c->input.arena, "%s:%u:%s", (*each)->at.file->path,
                                             (*each)->at.line, (*each)->message)))
            LW_PUSH(c->input.arena, distinct, *each);
    return distinct;
}

lw_findings lw_check_sharing(const lw_check_input *input)
{
    lw_checker c = new_checker(input);
    check_sharing(&c);
    return in_order(&c);
}

lw_findings lw_check_directives(const lw_check_input *input)
{
    lw_checker c = new_checker(input);
    check_sharing(&c);
    lw_check_data(&c);
    return in_order(&c);
}

/* Whether iterations may use one element and still be right: under exclusion, or in a private array. */
static bool shares_safely(lw_checker *c, const lw_team *team)
{
    lw_find_protectors(c);
    const lw_loop *loop = lw_loop_of(c->input.loops, team->directive->stmt);
    if (!loop)
        return false;
    LW_EACH(access, loop->accesses) {
        const lw_array *array = access->array;
        lw_privacy privacy = array->root ? lw_privacy_in(c, team, array->root) : (lw_privacy){0};
        bool is_copied =
            privacy.is_private && (array->is_storage || (privacy.item && privacy.item->is_section));
        if (access->is_write && (g_hash_table_contains(c->protectors, access->place) ||
                                 (is_copied && array->role != LW_ARRAY_SCRATCH)))
            return true;
    }
    return false;
}

lw_loops lw_loops_vouched_for(const lw_check_input *input, const lw_directive *directive)
{
    lw_checker c = new_checker(input);
    lw_loops loops = {0};
    lw_team team;
    if (!check_form(&c, directive) || !lw_team_of(&c, directive, &team) || team.is_simd ||
        team.varying.count || !is_modelled(&c, &team) || lw_clause_named(directive, "if") ||
        (team.creator && lw_clause_named(team.creator, "if")))
        return loops;
    if (shares_safely(&c, &team))
        return loops;
    LW_EACH(stmt, team.loops)
        if (lw_loop_of(input->loops, *stmt))
            LW_PUSH(input->arena, loops, lw_loop_of(input->loops, *stmt));
    return loops;
}
