/* Words for a session's state. */
#include "ui/live/orders.h"

#include "advisors/wording.h"
#include "ui/text.h"
#include "ui/views/json.h"

#include <string.h>
#include <sys/wait.h>

static const struct {
    const char *id, *words;
    lw_style style;
} outcomes[] = {
    [LW_SAME] = {"same", "same results", LW_STYLE_GOOD},
    [LW_DIFFERS] = {"differs", "results differ", LW_STYLE_BAD},
    [LW_UNCOMPILED] = {"compile-error", "compile error", LW_STYLE_CAUTION},
    [LW_FAULTED] = {"fault", "fault", LW_STYLE_BAD},
    [LW_ENDLESS] = {"timeout", "out of time", LW_STYLE_BAD},
    [LW_GIVEN_UP] = {"cancelled", "cancelled", LW_STYLE_CAUTION},
};

static void drop_record(void *record)
{
    json_decref(record);
}

lw_reply lw_new_reply(lw_arena *arena, const char *event)
{
    return (lw_reply){{.arena = arena},
                      lw_arena_adopt(arena, json_pack("{ss}", "event", event), drop_record)};
}

void lw_add_field(lw_reply *reply, const char *key, json_t *value)
{
    json_object_set_new(reply->record, key, value);
}

static const char *shape_text(lw_arena *arena, const unsigned sides[3])
{
    if (sides[2] > 1)
        return lw_format(arena, "%ux%ux%u", sides[0], sides[1], sides[2]);
    return sides[1] > 1 ? lw_format(arena, "%ux%u", sides[0], sides[1]) : lw_format(arena, "%u", sides[0]);
}

void lw_warn_of_unchanged(lw_page *page, const lw_live *live)
{
    if (live->unchanged.count && !live->is_idle)
        lw_page_say(
            page, LW_STYLE_CAUTION,
            "At this launch the loop changes %s by no more than rounding, so a wrong edit may pass there. "
            "`next` and `go check` try other launches.",
            lw_join(page->arena, &live->unchanged, ", "));
}

void lw_describe_hold(lw_reply *reply, const lw_live *live)
{
    const lw_live_kernel *kernel = live->request.kernel;
    lw_page *page = &reply->page;
    json_object_update_new(reply->record,
                           json_pack("{si so so sI so sb so so}", "format", 1, "kernel",
                                     lw_json_text(kernel->name), "loop", lw_json_text(kernel->site), "launch",
                                     (json_int_t)live->launch, "device", lw_json_text(live->device),
                                     "emulated", live->request.emulated, "draft",
                                     lw_json_text(live->draft_path), "caveat", lw_json_text(kernel->caveat)));
    lw_page_say(page, LW_STYLE_HEADING, "Held at launch %ld of %s, for the loop at %s, on the %s.",
                live->launch, kernel->name, kernel->site, live->device);
    lw_add_field(reply, "idle", json_boolean(live->is_idle));
    if (live->is_idle)
        lw_page_say(
            page, LW_STYLE_CAUTION,
            "The loop changes nothing at this launch, so it tests no edit. `next` holds the next one.");
    json_t *unchanged = json_array();
    LW_EACH(name, live->unchanged)
        json_array_append_new(unchanged, lw_json_text(*name));
    lw_add_field(reply, "unchanged", unchanged);
    lw_warn_of_unchanged(page, live);
    if (live->launch != live->request.launch)
        return;
    lw_page_say(page, LW_STYLE_PLAIN, "Each save of %s is tried at once.%s", live->draft_path,
                live->request.emulated ? " The emulation checks results, and measures no speed." : "");
    if (live->needs_nvcc)
        lw_page_say(page, LW_STYLE_CAUTION,
                    "NVRTC cannot compile this kernel, so nvcc does, which takes seconds.");
    if (live->earlier_path)
        lw_page_say(page, LW_STYLE_PLAIN, "An earlier session's draft is now %s.", live->earlier_path);
    if (kernel->caveat)
        lw_page_say(page, LW_STYLE_CAUTION, "%s", kernel->caveat);
}

/* ---- Attempts ---- */

static bool is_timed(const lw_attempt *attempt)
{
    return attempt->outcome == LW_SAME && attempt->runs && attempt->seconds > 0;
}

static double speed_of(const lw_live *live, const lw_attempt *attempt)
{
    const lw_attempt *first = live->attempts.items[0];
    return is_timed(attempt) && is_timed(first) ? first->seconds / attempt->seconds : 0;
}

static json_t *attempt_record(const lw_live *live, const lw_attempt *attempt)
{
    const unsigned *threads = attempt->threads, *blocks = attempt->blocks;
    json_t *time = is_timed(attempt) ? json_pack("{sf sI ss sI}", "seconds", attempt->seconds, "runs",
                                                 (json_int_t)attempt->runs, "clock", attempt->clock,
                                                 "registers", (json_int_t)attempt->registers)
                                     : json_null();
    return json_pack("{si ss so so sI sI sI s[iii] s[iii] so sf sf sb}", "number", attempt->number, "outcome",
                     outcomes[attempt->outcome].id, "message", lw_json_text(attempt->message), "printed",
                     lw_json_text(attempt->printed), "launch", (json_int_t)attempt->launch, "compared",
                     (json_int_t)attempt->compared, "differing", (json_int_t)attempt->differing, "block",
                     threads[0], threads[1], threads[2], "grid", blocks[0], blocks[1], blocks[2], "time",
                     time, "compile_seconds", attempt->compiling, "wait_seconds", attempt->waiting, "kept",
                     attempt == live->kept);
}

void lw_describe_attempt(lw_reply *reply, const lw_live *live, const lw_attempt *attempt)
{
    lw_page *page = &reply->page;
    lw_arena *arena = page->arena;
    json_object_update_new(reply->record, attempt_record(live, attempt));
    lw_page_say(page, LW_STYLE_PLAIN, "Attempt %d%s, in blocks of %s: ", attempt->number,
                attempt->number ? "" : " (the port's own)", shape_text(arena, attempt->threads));
    lw_page_span(page, outcomes[attempt->outcome].style, "%s", outcomes[attempt->outcome].words);
    if (attempt->outcome == LW_SAME)
        lw_page_span(page, LW_STYLE_PLAIN, " as the original loop, in %s",
                     lw_counted(arena, (size_t)attempt->compared, "number"));
    else if (attempt->differing)
        lw_page_span(page, LW_STYLE_PLAIN, " in %ld of %s", attempt->differing,
                     lw_counted(arena, (size_t)attempt->compared, "number"));
    lw_page_span(page, LW_STYLE_PLAIN, ".");
    if (is_timed(attempt))
        lw_page_say(page, LW_STYLE_STRONG, "  %s by %s%s", lw_seconds_text(arena, attempt->seconds),
                    attempt->clock,
                    attempt->number && speed_of(live, attempt) > 0
                        ? lw_format(arena, ", %.2f times the speed of attempt 0", speed_of(live, attempt))
                        : "");
    if (attempt->outcome == LW_UNCOMPILED)
        lw_page_line(page, LW_STYLE_PLAIN, "%s", attempt->message);
    else if (attempt->message)
        lw_page_say(page, LW_STYLE_PLAIN, "  %s", attempt->message);
    if (attempt->outcome != LW_SAME && attempt->launch != live->launch)
        lw_page_say(page, LW_STYLE_PLAIN, "  That was at launch %ld.", attempt->launch);
    if (attempt->number && attempt == live->kept &&
        (attempt->outcome == LW_DIFFERS || attempt->outcome == LW_FAULTED))
        lw_page_say(page, LW_STYLE_CAUTION,
                    "  It was kept, and is still in %s. `back 0` and `keep` take it out.",
                    live->request.kernel->file);
    if (attempt->printed)
        lw_page_line(page, LW_STYLE_FAINT, "%s", attempt->printed);
}

/* The first attempt with this one's text. */
static int origin_of(const lw_live *live, const lw_attempt *attempt)
{
    int number = 0;
    while (!g_str_equal(live->attempts.items[number]->draft, attempt->draft))
        number++;
    return number;
}

void lw_describe_attempts(lw_reply *reply, const lw_live *live)
{
    lw_page *page = &reply->page;
    lw_arena *arena = page->arena;
    json_t *list = json_array();
    lw_page_line(page, LW_STYLE_FAINT, "    #  %-11s %-9s %-14s%s", "text", "block", "outcome",
                 live->request.emulated ? "" : "       time   speed  registers");
    LW_EACH(each, live->attempts) {
        const lw_attempt *attempt = *each;
        int origin = origin_of(live, attempt);
        json_array_append_new(list, attempt_record(live, attempt));
        lw_page_line(page, attempt == live->current ? LW_STYLE_STRONG : LW_STYLE_PLAIN, "%c %3d  %-11s %-9s ",
                     attempt == live->current ? '>' : ' ', attempt->number,
                     !origin                     ? "the port's"
                     : origin == attempt->number ? "edited"
                                                 : lw_format(arena, "as in %d", origin),
                     shape_text(arena, attempt->threads));
        lw_page_span(page, outcomes[attempt->outcome].style, "%-14s", outcomes[attempt->outcome].words);
        if (is_timed(attempt))
            lw_page_span(page, LW_STYLE_PLAIN, " %10s %7s %10ld", lw_seconds_text(arena, attempt->seconds),
                         speed_of(live, attempt) > 0 ? lw_format(arena, "%.2fx", speed_of(live, attempt))
                                                     : "",
                         attempt->registers);
        if (attempt == live->kept)
            lw_page_span(page, LW_STYLE_ACCENT, "  kept");
    }
    lw_add_field(reply, "attempts", list);
    lw_add_field(reply, "current", json_integer(live->current->number));
}

/* ---- Before and after ---- */

void lw_describe_ending(lw_reply *reply, const lw_live *live)
{
    const lw_live_ending *ending = &live->ending;
    lw_page *page = &reply->page;
    bool has_exited = WIFEXITED(ending->status), has_counts = ending->launches >= 0;
    json_object_update_new(
        reply->record, json_pack("{so so si so so}", "status",
                                 has_exited ? json_integer(WEXITSTATUS(ending->status)) : json_null(),
                                 "signal", has_exited ? json_null() : json_integer(WTERMSIG(ending->status)),
                                 "attempt", live->current->number, "launches",
                                 has_counts ? json_integer(ending->launches) : json_null(), "edited_launches",
                                 has_counts ? json_integer(ending->edited_launches) : json_null()));
    lw_page_say(page, ending->status ? LW_STYLE_CAUTION : LW_STYLE_HEADING, "The program %s.",
                lw_ending_text(page->arena, ending->status));
    if (has_counts)
        lw_page_say(page, LW_STYLE_PLAIN, "Of %ld launch%s of %s, %ld ran an edited kernel.",
                    ending->launches, ending->launches == 1 ? "" : "es", live->request.kernel->name,
                    ending->edited_launches);
    if (live->current->number && live->current != live->kept)
        lw_page_say(page, LW_STYLE_PLAIN, "Attempt %d is not in the port; its text is in %s.",
                    live->current->number, live->draft_path);
}

void lw_describe_kernels(lw_reply *reply, const lw_live_kernels *kernels)
{
    json_t *list = json_array();
    int width = 0;
    LW_EACH(kernel, *kernels)
        width = MAX(width, (int)strlen(kernel->name));
    LW_EACH(kernel, *kernels) {
        json_array_append_new(list, json_pack("{so so so so}", "name", lw_json_text(kernel->name), "loop",
                                              lw_json_text(kernel->site), "file", lw_json_text(kernel->file),
                                              "obstacle", lw_json_text(kernel->obstacle)));
        lw_page_line(&reply->page, LW_STYLE_CODE, "%-*s", width, kernel->name);
        lw_page_span(&reply->page, LW_STYLE_PLAIN, "  %s", kernel->site);
        if (kernel->obstacle)
            lw_page_span(&reply->page, LW_STYLE_FAINT, "  cannot be held: %s", kernel->obstacle);
    }
    lw_add_field(reply, "kernels", list);
}
