#include "analyses/cost/model.h"

lw_costs *lw_analyze_costs(lw_arena *arena, const lw_program *program, lw_program_facts *whole,
                           const lw_loop_facts *loops, const lw_machine *machine,
                           const lw_measurements *measured)
{
    lw_costs *costs = LW_NEW(arena, lw_costs);
    *costs = (lw_costs){
        .arena = arena,
        .program = program,
        .whole = whole,
        .loops = loops,
        .machine = machine ? machine : &lw_default_machine,
        .measurements = lw_string_map(arena),
        .given_inputs = lw_pointer_map(arena),
        .members = lw_pointer_map(arena),
        .bodies = lw_pointer_map(arena),
        .trips = lw_pointer_map(arena),
        .runs = lw_pointer_map(arena),
        .outer_loops = lw_pointer_map(arena),
        .nest_heights = lw_pointer_map(arena),
        .tilings = lw_pointer_map(arena),
        .motions = lw_pointer_map(arena),
        .footprints = lw_pointer_map(arena),
        .host_costs = lw_pointer_map(arena),
    };
    if (measured) {
        costs->program_seconds = (lw_size){measured->program_seconds, LW_SIZE_MEASURED};
        LW_EACH(each, measured->loops) {
            lw_loop_measurement *copy = LW_NEW(arena, lw_loop_measurement);
            *copy = *each;
            copy->loop_id = lw_strdup(arena, each->loop_id);
            g_hash_table_insert(costs->measurements, (void *)copy->loop_id, copy);
        }
    }
    return costs;
}

const lw_machine *lw_machine_of(const lw_costs *costs)
{
    return costs->machine;
}

const lw_loop_measurement *lw_measurement_of(const lw_costs *costs, const lw_loop *loop)
{
    return g_hash_table_lookup(costs->measurements, loop->id);
}
