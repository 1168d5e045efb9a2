/* Counting and timing each loop of the user's program. profiles/probes/sampler.c is the other half. */
#include "base/error.h"
#include "session/evidence.h"
#include "session/heritage.h"
#include "session/instrument.h"

/* A nest of so few iterations is unrolled into the loop around it, which a flag would keep from being
 * vectorised. It is counted, and not timed. */
enum { TINY_NEST = 64 };

/* Fewer samples than this say little about a loop's time. */
enum { FEWEST_SAMPLES = 3 };

/* A program that fails after fewer iterations than this has only read its arguments, or printed its usage. */
enum { FEWEST_ITERATIONS_OF_WORK = 1000 };

/* At least TINY_NEST + 1 unless the text fixes it. */
static int64_t nest_iterations(const lw_session *session, const lw_loop *loop)
{
    int64_t trips, inner = 0;
    if (!loop->trips || loop->callees.count || !lw_constant_value(session->whole, loop->trips, &trips) ||
        trips > TINY_NEST)
        return TINY_NEST + 1;
    LW_EACH(child, loop->children)
        inner += nest_iterations(session, *child);
    return MIN(MAX(trips, 1) * MAX(inner, 1), TINY_NEST + 1);
}

static bool unit_sees(const lw_unit *unit, const lw_file *file)
{
    LW_EACH(header, unit->headers)
        if (*header == file)
            return true;
    return unit->file == file;
}

static const char *declare_counters(const lw_unit *unit, void *data)
{
    const lw_instrumented *copy = data;
    const lw_loops *loops = lw_all_loops(copy->session->loops);
    g_autoptr(GString) counters = g_string_new(NULL);
    g_autoptr(GString) handing_in = g_string_new(NULL);
    for (size_t i = 0; i < loops->count; i++)
        if (unit_sees(unit, loops->items[i]->stmt->origin.range.file)) {
            g_string_append_printf(counters, "LW_COUNTERS(%zu)\n", i);
            g_string_append_printf(handing_in, "LW_HAND_IN(%zu)\n", i);
        }
    return lw_format(copy->session->arena,
                     "%s__attribute__((destructor)) static void lw_hand_in_all(void)\n{\n%s}\n",
                     counters->str, handing_in->str);
}

static void add_probes(lw_instrumented *copy, lw_profile *profile)
{
    lw_arena *arena = copy->session->arena;
    const lw_loops *loops = lw_all_loops(copy->session->loops);
    for (size_t i = 0; i < loops->count; i++) {
        const lw_loop *loop = loops->items[i];
        if (!lw_can_enclose(loop->stmt)) {
            LW_PUSH(arena, profile->hidden, loop);
            continue;
        }
        bool may_recur = lw_is_recursive(copy->session->whole, loop->stmt->function);
        const char *timer = nest_iterations(copy->session, loop) > TINY_NEST
                                ? lw_format(arena, "LW_TIME(%zu, %d) ", i, may_recur)
                                : "";
        lw_enclose(copy, loop->stmt, lw_format(arena, "%sLW_RUN(%zu)", timer, i));
        if (lw_can_enclose(loop->stmt->body))
            lw_enclose(copy, loop->stmt->body, lw_format(arena, "LW_TRIP(%zu)", i));
    }
}

static void read_report(const lw_session *session, const lw_probe_report *report, lw_profile *profile)
{
    const lw_loops *loops = lw_all_loops(session->loops);
    LW_EACH(each, *report) {
        char **line = *each;
        if (lw_report_line_is(line, "program", 3)) {
            profile->seconds = g_ascii_strtod(line[1], NULL);
            profile->samples = g_ascii_strtod(line[2], NULL);
            profile->has_failed = !g_str_equal(line[3], "0");
        } else if (lw_report_line_is(line, "loop", 5)) {
            size_t index = g_ascii_strtoull(line[1], NULL, 10);
            lw_loop_profile seen = {.runs = g_ascii_strtod(line[2], NULL),
                                    .iterations = g_ascii_strtod(line[3], NULL)};
            if (index >= loops->count || seen.runs == 0)
                continue;
            seen.loop = loops->items[index];
            seen.seconds =
                g_ascii_strtod(line[5], NULL) >= FEWEST_SAMPLES ? g_ascii_strtod(line[4], NULL) : 0;
            LW_PUSH(session->arena, profile->loops, seen);
        }
    }
}

static bool came_to_work(const lw_profile *profile)
{
    double iterations = 0;
    LW_EACH(seen, profile->loops)
        iterations += lw_can_enclose(seen->loop->stmt->body) ? seen->iterations : FEWEST_ITERATIONS_OF_WORK;
    if (profile->hidden.count && profile->samples >= FEWEST_SAMPLES)
        return true;
    return iterations >= (profile->has_failed ? FEWEST_ITERATIONS_OF_WORK : 1);
}

/* That a loop with a probe never ran is evidence too. */
static lw_timings timings_of(const lw_session *session, const lw_profile *profile)
{
    lw_timings timings = {.seconds = profile->seconds};
    size_t next = 0;
    LW_EACH(loop, *lw_all_loops(session->loops)) {
        lw_loop_profile seen = {0};
        if (next < profile->loops.count && profile->loops.items[next].loop == *loop)
            seen = profile->loops.items[next++];
        if (lw_can_enclose((*loop)->stmt))
            LW_PUSH(session->arena, timings.loops,
                    (lw_loop_timing){(*loop)->id, .runs = seen.runs, .seconds = seen.seconds,
                                     .iterations = lw_can_enclose((*loop)->stmt->body) ? seen.iterations : -1,
                                     .marks =
                                         lw_profile_marks(session->arena, session, *loop, seen.seconds > 0)});
    }
    return timings;
}

const lw_profile *lw_profile_program(const lw_session *session, lw_store *store, const lw_workshop *workshop,
                                     lw_run_options options, GError **error)
{
    lw_arena *arena = session->arena;
    lw_profile *profile = LW_NEW(arena, lw_profile);
    lw_instrumented copy = {session, workshop, "sampler", .prelude = declare_counters, .data = &copy};
    LW_PUSH(arena, copy.link_flags,
            lw_format(arena, "-DLW_LOOPS=%zu", lw_all_loops(session->loops)->count + 1));
    add_probes(&copy, profile);
    lw_probe_report report = {0};
    bool names_arguments = options.has_arguments;
    if (!lw_run_instrumented(&copy, store, &options, &report, error))
        return NULL;
    read_report(session, &report, profile);
    if (!came_to_work(profile)) {
        lw_fail(
            error, "the program ended before its loops had done any work, so no profile was stored. %s",
            names_arguments
                ? "It may need other arguments, or standard input"
                : "Give it its arguments with --args 'ARGS...', and any standard input with --input FILE");
        return NULL;
    }

    lw_timings timings = timings_of(session, profile);

    return lw_store_profile(store, lw_source_hash(arena, session->program), lw_lineage_of(arena, session),
                            &options.arguments, &timings, error)
               ? profile
               : NULL;
}
