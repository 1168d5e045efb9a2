/* Compiles, runs, compares, times and keeps an attempt. */
#include "ui/live/live.h"

#include "base/error.h"
#include "profiles/checker.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* An attempt may take so many times as long as the port's own kernel, and at least so many seconds. */
enum { SLOWNESS_LIMIT = 20, LEAST_LIMIT = 5 };

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static bool spoil(lw_attempt *attempt, lw_attempt_outcome outcome, const char *message)
{
    attempt->outcome = outcome;
    attempt->message = message;
    return false;
}

/* ---- Compiling ---- */

static bool write_source(lw_live *live, const char *stem, const char *text, GError **error)
{
    /* Not by lw_workshop_write, which waits for the disk. */
    return g_file_set_contents_full(lw_workshop_path(live->workshop, lw_format(live->arena, "%s.cu", stem)),
                                    text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static bool write_attempt(lw_live *live, const char *stem, const char *draft, GError **error)
{
    return write_source(live, stem,
                        lw_attempt_source(live->arena, live->request.kernel, draft, live->draft_path), error);
}

/* Returns the kernel's symbol. */
static const char *compile_by_nvrtc(lw_live *live, const char *stem, const char *architecture, GError **error)
{
    const lw_live_kernel *kernel = live->request.kernel;
    lw_answer answer;
    if (!lw_need_compiler(live, error))
        return NULL;
    lw_send(&live->compiler, "compile\t%s.cu\t%s.bin\t%s::%s\t%s", stem, stem, kernel->scope, kernel->name,
            architecture);
    lw_hearing hearing = lw_await(live, &live->compiler, "Compiling", 0, &answer);
    if (hearing == LW_ANSWERED && lw_answer_is(&answer, "compiled"))
        return answer.fields[1];
    if (hearing == LW_ANSWERED) {
        lw_fail(error, "%s", lw_log_text(live, "log"));
    } else if (hearing == LW_ENDED) {
        lw_fail(error, "NVRTC %s. %s", lw_ending_text(live->arena, live->compiler.status),
                lw_log_text(live, "compiler-log"));
    } else {
        lw_stop_peer(&live->compiler);
        lw_fail(error, "it was given up");
    }
    return NULL;
}

/* The same. A cubin has a section for each kernel, named after its symbol. */
static const char *compile_by_nvcc(lw_live *live, const char *stem, const char *architecture, GError **error)
{
    const lw_live_kernel *kernel = live->request.kernel;
    const char *section = lw_format(live->arena, ".text._ZN%zu%s%zu%sE", strlen(kernel->scope), kernel->scope,
                                    strlen(kernel->name), kernel->name);
    g_autofree char *binary = NULL;
    size_t size = 0;
    if (!lw_make(live, "live-attempt-by-nvcc", lw_format(live->arena, "ARCH=-arch=%s", architecture), stem,
                 "Compiling with nvcc", error) ||
        !g_file_get_contents(lw_workshop_path(live->workshop, lw_format(live->arena, "%s.bin", stem)),
                             &binary, &size, error))
        return NULL;
    const char *found = memmem(binary, size, section, strlen(section));
    if (!found)
        lw_fail(error, "nvcc has made no kernel called %s", kernel->name);
    return found ? lw_strdup(live->arena, found + strlen(".text.")) : NULL;
}

/* Only the port's own kernel tells whether NVRTC will do, so that an error in an edit is reported at once. */
static const char *compile_for_gpu(lw_live *live, const lw_attempt *attempt, const char *stem,
                                   const char *architecture, GError **error)
{
    if (!live->needs_nvcc) {
        const char *symbol = compile_by_nvrtc(live, stem, architecture, attempt->number ? error : NULL);
        if (symbol || attempt->number)
            return symbol;
        live->needs_nvcc = true;
    }
    return compile_by_nvcc(live, stem, architecture, error);
}

static bool compile(lw_live *live, lw_attempt *attempt)
{
    LW_EACH(other, live->attempts)
        if ((*other)->symbol && g_str_equal((*other)->draft, attempt->draft)) {
            attempt->binary = (*other)->binary;
            attempt->symbol = (*other)->symbol;
            return true;
        }
    g_autoptr(GError) error = NULL;
    const char *stem = lw_format(live->arena, "attempt-%d", attempt->number);
    attempt->binary = lw_format(live->arena, "%s.bin", stem);
    if (!write_attempt(live, stem, attempt->draft, &error))
        return spoil(attempt, LW_UNCOMPILED, lw_strdup(live->arena, error->message));
    if (!live->request.emulated)
        attempt->symbol = compile_for_gpu(live, attempt, stem, live->architecture, &error);
    else if (lw_make(live, "live-attempt", NULL, stem, "Compiling", &error))
        attempt->symbol = "lw_start_attempt";
    return attempt->symbol || spoil(attempt, LW_UNCOMPILED, lw_strdup(live->arena, error->message));
}

bool lw_compile_draft(lw_live *live, const char *architecture, GError **error)
{
    if (!lw_finds_nvcc())
        return lw_fail(error, "NVRTC was not found. Install the CUDA toolkit, or load its module");
    if (!live->compiler.pid && !lw_make(live, "live-compiler", NULL, NULL, "Building the compiler", error))
        return false;
    const lw_attempt *attempts[] = {live->attempts.items[0], live->current};
    for (int k = 0; k <= (live->current->number > 0); k++)
        if (!write_attempt(live, "draft", attempts[k]->draft, error) ||
            !compile_for_gpu(live, attempts[k], "draft", architecture, error))
            return false;
    return true;
}

/* ---- Running ---- */

static double time_limit(const lw_live *live, const lw_attempt *attempt)
{
    if (!attempt->number)
        return 0;
    return live->request.time_limit > 0 ? live->request.time_limit
                                        : MAX(SLOWNESS_LIMIT * live->baseline_wait, LEAST_LIMIT);
}

static const char *last_words(lw_live *live)
{
    int status = live->worker.status;
    const char *log = lw_log_text(live, live->worker_log), *own = g_strrstr(log, "lw: ");
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGSEGV || WTERMSIG(status) == SIGBUS))
        return "an illegal memory access was encountered";
    if (own)
        return own + strlen("lw: ");
    return lw_format(live->arena, "its process %s. %s", lw_ending_text(live->arena, status), log);
}

/* Whatever goes wrong costs the worker. */
static bool hear_worker(lw_live *live, lw_attempt *attempt, double limit, lw_answer *answer)
{
    gint64 start = g_get_monotonic_time();
    lw_hearing hearing = lw_await(live, &live->worker, "Running the kernel", limit, answer);
    if (hearing == LW_ANSWERED && !lw_answer_is(answer, "failed"))
        return true;
    if (hearing != LW_SILENT)
        spoil(attempt, LW_FAULTED, hearing == LW_ANSWERED ? answer->fields[1] : last_words(live));
    else if (limit > 0 && seconds_since(start) >= limit)
        spoil(attempt, LW_ENDLESS,
              lw_format(live->arena, "it had not ended after %.3g s; --timeout allows more", limit));
    else
        spoil(attempt, LW_GIVEN_UP, "it was stopped before its end");
    lw_replace_worker(live);
    return false;
}

/* The emulation would run what a GPU will not launch. */
static bool fits_its_bounds(lw_live *live, lw_attempt *attempt)
{
    unsigned most = lw_most_threads_in(live->arena, live->request.kernel, attempt->draft);
    unsigned size = attempt->threads[0] * attempt->threads[1] * attempt->threads[2];
    return !most || size <= most ||
           spoil(
               attempt, LW_FAULTED,
               lw_format(
                   live->arena,
                   "the bounds before the kernel's name allow a block %u threads, and this one has %u; take "
                   "them out, or give a smaller block",
                   most, size));
}

static void take_printed(lw_live *live, lw_attempt *attempt)
{
    const char *text = lw_log_text(live, live->worker_log);
    attempt->printed = *text ? text : NULL;
}

static bool run(lw_live *live, lw_attempt *attempt)
{
    lw_answer answer;
    gint64 start = g_get_monotonic_time();
    if (truncate(lw_workshop_path(live->workshop, live->worker_log), 0) != 0)
        return spoil(attempt, LW_FAULTED, "the session's folder has gone; start the session again");
    lw_send(&live->worker, "run\t%s\t%s", attempt->binary, attempt->symbol);
    if (!hear_worker(live, attempt, time_limit(live, attempt), &answer))
        return false;
    if (!attempt->number)
        live->baseline_wait = seconds_since(start);
    take_printed(live, attempt);
    return true;
}

static bool compare(lw_live *live, lw_attempt *attempt, GError **error)
{
    lw_answer answer;
    lw_send(&live->program, "compare");
    if (!lw_ask_program(live, "Comparing", &answer, error))
        return spoil(attempt, LW_GIVEN_UP, "it could not be compared");
    live->has_results = true;
    attempt->compared = lw_answer_number(&answer, 1);
    attempt->differing = lw_answer_number(&answer, 2);
    attempt->outcome = lw_answer_is(&answer, "same") ? LW_SAME : LW_DIFFERS;
    attempt->message = attempt->outcome == LW_SAME ? NULL : answer.fields[3];
    return true;
}

static void measure(lw_live *live, lw_attempt *attempt)
{
    lw_answer answer;
    lw_send(&live->worker, "time");
    if (!hear_worker(live, attempt, time_limit(live, attempt), &answer))
        return;
    attempt->seconds = g_ascii_strtod(answer.fields[1], NULL);
    attempt->runs = lw_answer_number(&answer, 2);
    attempt->clock = answer.fields[3];
    attempt->registers = lw_answer_number(&answer, 4);
}

/* ---- The whole ---- */

static char *read_draft(const lw_live *live)
{
    char *text = NULL;
    return g_file_get_contents(live->draft_path, &text, NULL, NULL) ? text : NULL;
}

const char *lw_changed_draft(lw_arena *arena, lw_live *live)
{
    char events[4096];
    while (live->watch >= 0 && read(live->watch, events, sizeof events) > 0)
        continue;
    /* An editor may remove or empty the file on its way to saving it. */
    g_autofree char *text = read_draft(live);
    return text && *text && !g_str_equal(text, live->current->draft) ? lw_strdup(arena, text) : NULL;
}

static lw_attempt *attempt_at(lw_live *live, const char *draft, const unsigned block[3])
{
    LW_EACH(each, live->attempts)
        if (g_str_equal((*each)->draft, draft) && memcmp((*each)->block, block, sizeof(*each)->block) == 0)
            return *each;
    lw_attempt *attempt = LW_NEW(live->arena, lw_attempt);
    *attempt = (lw_attempt){.number = (int)live->attempts.count,
                            .draft = lw_strdup(live->arena, draft),
                            .block = {block[0], block[1], block[2]},
                            .outcome = LW_GIVEN_UP};
    LW_PUSH(live->arena, live->attempts, attempt);
    return attempt;
}

bool lw_try(lw_live *live, const char *draft, const unsigned block[3], bool is_saved, GError **error)
{
    gint64 start = g_get_monotonic_time();
    lw_answer geometry;
    if (block[0] && live->request.kernel->block_obstacle)
        return lw_fail(error, "%s; `loopwright tune` tries those that it allows",
                       live->request.kernel->block_obstacle);
    if (!lw_need_worker(live, error))
        return false;
    lw_send(&live->program, "block\t%u\t%u\t%u", block[0], block[1], block[2]);
    if (!lw_ask_program(live, "Setting the block", &geometry, error) ||
        (!is_saved && !g_file_set_contents(live->draft_path, draft, -1, error)))
        return false;

    lw_attempt *attempt = live->current = attempt_at(live, draft, block), before = *attempt;
    for (int axis = 0; axis < 3; axis++) {
        attempt->blocks[axis] = (unsigned)lw_answer_number(&geometry, 1 + axis);
        attempt->threads[axis] = (unsigned)lw_answer_number(&geometry, 4 + axis);
    }
    attempt->launch = live->launch;
    attempt->compared = attempt->differing = attempt->runs = 0;
    attempt->printed = NULL;
    live->has_results = false;
    gint64 compiling = g_get_monotonic_time();
    bool is_compiled = compile(live, attempt);
    attempt->compiling = seconds_since(compiling);
    if (is_compiled && fits_its_bounds(live, attempt) && run(live, attempt) && !compare(live, attempt, error))
        return false;
    /* What was wrong once, by a race or on other data, is not made right by one good run. */
    if (attempt->outcome == LW_SAME && (before.outcome == LW_DIFFERS || before.outcome == LW_FAULTED))
        *attempt = before;
    if (attempt->outcome == LW_SAME && !live->request.emulated)
        measure(live, attempt);
    attempt->waiting = seconds_since(start);
    return true;
}

bool lw_check_current(const lw_live *live, const char *deed, GError **error)
{
    if (live->current->outcome == LW_SAME && live->current->number && live->is_idle)
        return lw_fail(error,
                       "the loop changes nothing at launch %ld, where any kernel would pass, so %s. `next` "
                       "checks it at the next launch",
                       live->launch, deed);
    return live->current->outcome == LW_SAME ||
           lw_fail(
               error,
               "attempt %d has not given the original loop's results, so %s. Correct it, or go `back` to one "
               "that has",
               live->current->number, deed);
}

/* An attempt is compiled without the launchers and the later kernels, with which its names may clash. */
static bool check_whole_file(lw_live *live, const char *text, const char **warning, GError **error)
{
    bool is_emulated = live->request.emulated;
    const char *leak = lw_leaking_name(live->arena, live->request.kernel, live->current->draft);
    if (leak)
        return lw_fail(error,
                       "it is not kept, because it changes what `%s` means in the rest of %s, which has not "
                       "been checked. Give yours another name",
                       leak, live->request.kernel->file);
    if (!write_source(live, "kept", text, error))
        return false;
    if ((is_emulated &&
         !lw_make(live, "live-whole-emulated", NULL, "kept", "Compiling the whole file", error)) ||
        (lw_finds_nvcc() &&
         !lw_make(live, "live-whole-cuda", NULL, "kept", "Compiling the whole file", error))) {
        g_prefix_error(error, "it is not kept, because %s would not compile: ", live->request.kernel->file);
        return false;
    }
    if (!is_emulated && !lw_make(live, "live-whole-emulated", NULL, "kept", "Compiling the whole file", NULL))
        *warning = "It uses CUDA that the emulation lacks, so `make emulated` no longer builds.";
    return true;
}

bool lw_keep_current(lw_live *live, const char **warning, GError **error)
{
    const lw_live_kernel *kernel = live->request.kernel;
    const char *path = lw_format(live->arena, "%s/%s", live->request.folder, kernel->file);
    const char *text = lw_file_with_edit(live->arena, kernel, live->current->draft, live->current->block);
    g_autofree char *present = NULL;
    if (!lw_check_current(live, "it is not kept", error) ||
        (live->current->number && !check_whole_file(live, text, warning, error)) ||
        !g_file_get_contents(path, &present, NULL, error))
        return false;
    if (!g_str_equal(present, live->file_text))
        return lw_fail(
            error,
            "%s has changed since the session began, and is left as it is. The attempt is in %s, which a "
            "new session moves aside and can `try`",
            path, live->draft_path);
    if (!g_file_set_contents(path, text, -1, error))
        return false;
    live->file_text = text;
    live->kept = live->current;
    return true;
}
