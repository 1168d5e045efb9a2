#include "session/evidence.h"

#include "profiles/devices.h"
#include "session/heritage.h"

static const lw_machine *machine_of(lw_arena *arena, const lw_device_profile *profile)
{
    lw_machine *machine = LW_NEW(arena, lw_machine);
    *machine = lw_default_machine;
    if (*profile->name)
        machine->name = lw_strdup(arena, profile->name);
    LW_EACH(figure, profile->figures)
        lw_machine_set(machine, figure->name, figure->value);
    return machine;
}

static const lw_measurements *measurements_of(lw_arena *arena, const lw_timings *timings)
{
    lw_measurements *measured = LW_NEW(arena, lw_measurements);
    measured->program_seconds = timings->seconds;
    measured->is_older = timings->is_older;
    LW_EACH(loop, timings->loops)
        LW_PUSH(arena, measured->loops,
                (lw_loop_measurement){
                    .loop_id = lw_strdup(arena, loop->loop_id),
                    .runs = loop->runs,
                    .iterations = loop->iterations,
                    .host_seconds = loop->seconds,
                    .kernel_seconds = loop->kernel_seconds,
                    .transfer_seconds = loop->copy_seconds,
                });
    return measured;
}

static bool load(lw_session *session, const char *folder, GError **error)
{
    if (!folder || !lw_store_exists(folder))
        return true;
    g_autoptr(lw_arena) brief = lw_arena_new();
    lw_device_profile device = {0};
    lw_timings timings = {0};
    lw_store *store = lw_read_store(brief, folder, error);
    const char *hash = lw_source_hash(brief, session->program);
    if (!store || !lw_load_device_profile(store, &device, error) ||
        !lw_load_profile(store, hash, lw_lineage_of(brief, session), &timings, error))
        return false;
    if (timings.is_older)
        timings = lw_inherit_timings(brief, session, &timings);
    if (!lw_add_port_timings(store, hash, session->target->name, &timings, error))
        return false;
    session->machine = device.figures.count ? machine_of(session->arena, &device) : NULL;
    session->measured = timings.loops.count ? measurements_of(session->arena, &timings) : NULL;
    return true;
}

void lw_load_evidence(lw_session *session)
{
    g_autoptr(GError) failure = NULL;
    load(session, session->request->store, &failure);
    session->store_trouble = failure ? lw_strdup(session->arena, failure->message) : NULL;
    if (session->request->is_startup_paid) {
        lw_machine *started = LW_NEW(session->arena, lw_machine);
        *started = session->machine ? *session->machine : lw_default_machine;
        started->startup_seconds = 0;
        session->machine = started;
    }
}
