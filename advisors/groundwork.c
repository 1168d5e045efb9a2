/* What plans for one program share: the costs, and each mapping that has been tried. None of it depends on
 * which loops are chosen, so after a choice only the choosing is done again. */
#include "advisors/settings/knobs.h"
#include "ir/tree.h"

#include <stddef.h>

static void add_bytes(GChecksum *sum, const void *bytes, size_t size)
{
    g_checksum_update(sum, bytes, (gssize)size);
}

static void add_text(GChecksum *sum, const char *text)
{
    add_bytes(sum, text, strlen(text) + 1);
}

/* Of all that the answers depend on. */
static const char *fingerprint(const lw_planner *planner)
{
    const lw_plan_options *options = &planner->options;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_bytes(sum, (const void *)&options->refusal, sizeof options->refusal);
    const lw_machine *machine = options->machine ? options->machine : &lw_default_machine;
    add_text(sum, machine->name);
    add_bytes(sum, &machine->host_cores, sizeof *machine - offsetof(lw_machine, host_cores));
    if (options->measured) {
        add_bytes(sum, &options->measured->program_seconds, sizeof(double));
        LW_EACH(seen, options->measured->loops) {
            add_text(sum, seen->loop_id);
            add_bytes(sum, &seen->runs, sizeof *seen - offsetof(lw_loop_measurement, runs));
        }
    }
    LW_EACH(loop, *lw_all_loops(planner->plan->loops))
        if ((*loop)->assumption)
            add_text(sum, (*loop)->id);
    LW_EACH(setting, options->settings)
        if (lw_is_size(setting) || lw_is_switch(setting))
            add_text(sum,
                     lw_format(planner->arena, "%s %s=%s", setting->loop->id, setting->name, setting->value));
    return lw_strdup(planner->arena, g_checksum_get_string(sum));
}

static lw_groundwork *new_groundwork(lw_arena *arena, const lw_planner *planner)
{
    const lw_plan *plan = planner->plan;
    const lw_plan_options *options = &planner->options;
    lw_machine *machine = LW_NEW(arena, lw_machine);
    *machine = options->machine ? *options->machine : lw_default_machine;
    machine->name = lw_strdup(arena, machine->name);
    machine->launch_seconds = MAX(machine->launch_seconds, options->launch_seconds);
    machine->sync_seconds = MAX(machine->sync_seconds, options->launch_seconds);
    lw_groundwork *ground = LW_NEW(arena, lw_groundwork);
    *ground = (lw_groundwork){
        .arena = arena,
        .costs = lw_analyze_costs(arena, plan->program, plan->whole, plan->loops, machine, options->measured),
        .best = lw_pointer_map(arena),
        .attempts = lw_string_map(arena),
        .host_seconds = lw_pointer_map(arena),
        .methods = lw_pointer_map(arena),
    };
    LW_EACH(setting, options->settings)
        lw_give_size(ground->costs, setting);
    return ground;
}

lw_groundwork *lw_groundwork_for(const lw_planner *planner)
{
    const lw_plan *earlier = planner->options.earlier;
    const lw_groundwork *kin =
        earlier && earlier->loops == planner->plan->loops ? earlier->planner->ground : NULL;
    lw_arena *arena = kin ? kin->arena : planner->arena;
    GHashTable *family = kin ? kin->family : lw_string_map(arena);
    const char *key = fingerprint(planner);
    lw_groundwork *ground = g_hash_table_lookup(family, key);
    if (!ground) {
        ground = new_groundwork(arena, planner);
        ground->family = family;
        ground->rulings = kin ? kin->rulings : lw_string_map(arena);
        g_hash_table_insert(family, lw_strdup(arena, key), ground);
    }
    return ground;
}

static const lw_attempt *best_attempt(lw_planner *planner, const lw_loop *loop)
{
    lw_groundwork *ground = planner->ground;
    lw_attempt *attempt = g_hash_table_lookup(ground->best, loop);
    if (!attempt) {
        attempt = LW_NEW(ground->arena, lw_attempt);
        attempt->candidate = lw_best_mapping(planner, loop, &attempt->refusal);
        g_hash_table_insert(ground->best, (void *)loop, attempt);
    }
    return attempt;
}

const lw_attempt *lw_attempt_of(lw_planner *planner, const lw_loop *loop, const char *mapping,
                                const char *block)
{
    const lw_loop *nest = planner->options.trial_nest;
    if (nest && lw_stmt_contains(nest->stmt, loop->stmt)) {
        lw_planner other = *planner;
        other.options.trial_nest = NULL;
        other.options.refusal = planner->options.trial_refusal;
        other.ground = lw_groundwork_for(&other);
        other.costs = other.ground->costs;
        return lw_attempt_of(&other, loop, mapping, block);
    }
    if (!mapping && !block)
        return best_attempt(planner, loop);
    lw_groundwork *ground = planner->ground;
    g_autofree char *key =
        g_strdup_printf("%u %s\n%s", loop->stmt->id, mapping ? mapping : "", block ? block : "");
    lw_attempt *attempt = g_hash_table_lookup(ground->attempts, key);
    if (!attempt) {
        attempt = LW_NEW(ground->arena, lw_attempt);
        *attempt = block ? lw_try_block(planner, lw_attempt_of(planner, loop, mapping, NULL), block)
                         : lw_try_mapping(planner, loop, mapping);
        g_hash_table_insert(ground->attempts, lw_strdup(ground->arena, key), attempt);
    }
    return attempt;
}

const lw_expr *lw_size_test_of(lw_planner *planner, const lw_loop *loop)
{
    const lw_expr *seconds = g_hash_table_lookup(planner->ground->host_seconds, loop);
    if (!seconds) {
        seconds = lw_host_seconds_expr(planner->costs, loop);
        g_hash_table_insert(planner->ground->host_seconds, (void *)loop, (void *)seconds);
    }
    return seconds;
}
