/* The pipeline, in the order in which the data flow. */
#include "session/session.h"
#include "session/choices.h"
#include "session/evidence.h"

static void announce(const lw_request *request, const char *activity)
{
    if (request->progress)
        request->progress(activity, request->data);
}

lw_session *lw_open_session(lw_arena *arena, const lw_request *request, GError **error)
{
    lw_session *session = LW_NEW(arena, lw_session);
    session->arena = arena;
    session->target = lw_find_target(request->target ? request->target : "cuda", error);
    if (!session->target)
        return NULL;

    announce(request, "Reading the C files");
    session->program = lw_front_load(arena, &request->input, error);
    if (!session->program)
        return NULL;
    if (request->last_stage == LW_STAGE_IR)
        return session;

    announce(request, "Following pointers and calls");
    session->whole = lw_analyze_program(arena, session->program);
    if (request->last_stage == LW_STAGE_EFFECTS)
        return session;

    announce(request, "Deciding each loop");
    lw_loop_facts *loops = lw_analyze_loops(arena, session->program, session->whole);
    session->loops = loops;
    LW_EACH(place, request->assumed) {
        const lw_loop *loop = lw_find_loop(session, *place, error);
        if (!loop || !lw_assume_independent(loops, loop, error))
            return NULL;
    }
    if (!lw_load_evidence(session, request->store, error))
        return NULL;
    if (request->last_stage == LW_STAGE_LOOPS)
        return session;

    announce(request, "Working out what pays");

    session->advised = lw_session_plan(session, (lw_plan_options){0});
    session->choices = lw_new_choices(session);
    return session;
}

const lw_plan *lw_session_plan(const lw_session *session, lw_plan_options options)
{
    options.refusal = session->target->refusal;
    options.machine = session->machine;
    options.measured = session->measured;
    return lw_make_plan(session->arena, session->program, session->whole, session->loops, &options);
}

const lw_port *lw_session_port(const lw_session *session, const lw_plan *plan, GError **error)
{
    return session->target->write(session->arena, plan, error);
}
