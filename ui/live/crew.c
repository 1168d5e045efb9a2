/* Starts a session's processes, and waits for them. */
#include "ui/live/live.h"

#include "base/error.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHOWN_BYTES = 4000, STARTING_SECONDS = 120 };

static const char *const stream_names[] = {"stdout", "stderr"};

/* What is in a file from `*from` on, which is moved past it. */
static GString *read_rest(const char *path, gint64 *from)
{
    GString *text = g_string_new("");
    char bytes[65536];
    struct stat status = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return text;
    fstat(file, &status);
    for (ssize_t size; *from < status.st_size && (size = pread(file, bytes, sizeof bytes, *from)) > 0;
         *from += size)
        g_string_append_len(text, bytes, size);
    close(file);
    return text;
}

static void pass_on_output(lw_live *live)
{
    for (size_t k = 0; k < G_N_ELEMENTS(stream_names); k++) {
        g_autofree char *path = g_build_filename(live->workshop->folder, stream_names[k], NULL);
        g_autoptr(GString) text = read_rest(path, &live->printed[k]);
        if (text->len)
            live->listener.printed(live->listener.self, text->str, text->len, k == 1);
    }
}

const char *lw_log_text(lw_live *live, const char *name)
{
    gint64 from = 0;
    g_autoptr(GString) text = read_rest(lw_workshop_path(live->workshop, name), &from);
    return g_strchomp(
        lw_format(live->arena, "%.*s%s", SHOWN_BYTES, text->str, text->len > SHOWN_BYTES ? "..." : ""));
}

lw_hearing lw_await(lw_live *live, lw_peer *peer, const char *activity, double seconds, lw_answer *answer)
{
    gint64 start = g_get_monotonic_time();
    for (;;) {
        lw_hearing hearing = lw_hear(live->arena, peer, answer);
        if (peer == &live->program)
            pass_on_output(live);
        if (hearing != LW_SILENT)
            return hearing;
        bool is_late = seconds > 0 && (double)(g_get_monotonic_time() - start) > seconds * G_USEC_PER_SEC;
        if (is_late || !live->listener.goes_on(live->listener.self, activity))
            return LW_SILENT;
    }
}

static lw_peer_request request_for(lw_live *live, const char *tool, const char *log)
{
    const char *path = lw_workshop_path(live->workshop, log);
    lw_peer_request request = {.environment = live->environment,
                               .output = path,
                               .errors = path,
                               .shared_memory = live->shared_memory};
    LW_PUSH(live->arena, request.words, tool);
    return request;
}

static const char *built(lw_live *live, const char *stem)
{
    return lw_format(live->arena, "%s/%s-%s", live->build, stem,
                     live->request.emulated ? "emulated" : "cuda");
}

bool lw_make(lw_live *live, const char *goal, const char *setting, const char *attempt, const char *activity,
             GError **error)
{
    lw_peer make;
    lw_answer unused;
    lw_peer_request request = request_for(live, "make", "log");
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(live->environment), "LW_ATTEMPT",
                         lw_workshop_path(live->workshop, attempt ? attempt : ""), true);
    request.environment = environment;
    request.folder = live->request.folder;
    lw_add_words(live->arena, &request.words, "-s", "--no-print-directory", "-f", "Makefile", "-f",
                 "build/live/runtime/live.mk", lw_format(live->arena, "-j%u", g_get_num_processors()), goal,
                 setting, NULL);
    if (!lw_start_peer(&make, &request, error))
        return false;
    bool has_ended = lw_await(live, &make, activity, 0, &unused) == LW_ENDED;
    lw_stop_peer(&make);
    if (!has_ended)
        return lw_fail(error, "it was given up");
    if (make.status == 0)
        return true;
    char *log = lw_strdup(live->arena, lw_log_text(live, "log")), *own = strstr(log, "\nmake: *** [");
    return lw_fail(error, "%.*s", (int)(own ? (size_t)(own - log) : strlen(log)), log);
}

bool lw_start_program(lw_live *live, GError **error)
{
    lw_peer_request request = request_for(live, built(live, "held"), stream_names[0]);
    request.errors = lw_workshop_path(live->workshop, stream_names[1]);
    request.input = live->request.input;
    LW_EACH(argument, live->request.arguments)
        LW_PUSH(live->arena, request.words, *argument);
    return lw_start_peer(&live->program, &request, error);
}

bool lw_need_compiler(lw_live *live, GError **error)
{
    lw_peer_request request =
        request_for(live, lw_format(live->arena, "%s/compiler", live->build), "compiler-log");
    request.folder = live->request.folder;
    lw_add_words(live->arena, &request.words, "-Iruntime", "-Ibuild/live/runtime", "-Ikernels", NULL);
    return live->compiler.pid || lw_start_peer(&live->compiler, &request, error);
}

static bool start_worker(lw_live *live, lw_peer *peer, const char **log, GError **error)
{
    if (peer->pid)
        return true;
    *log = lw_format(live->arena, "worker-%u", live->workers_started++);
    lw_peer_request request = request_for(live, built(live, "worker"), *log);
    g_auto(GStrv) environment = g_environ_setenv(g_strdupv(live->environment), "LW_START", "late", true);
    environment = g_environ_unsetenv(environment, "LW_STATS");
    request.environment = environment;
    return lw_start_peer(peer, &request, error);
}

/* Only a GPU is slow to open. */
bool lw_call_workers(lw_live *live, GError **error)
{
    return start_worker(live, &live->worker, &live->worker_log, error) &&
           (live->request.emulated || start_worker(live, &live->spare, &live->spare_log, error));
}

bool lw_need_worker(lw_live *live, GError **error)
{
    lw_answer answer;
    if (!start_worker(live, &live->worker, &live->worker_log, error))
        return false;
    if (live->worker_is_ready)
        return true;
    lw_hearing hearing = lw_await(live, &live->worker, "Opening the device", STARTING_SECONDS, &answer);
    live->worker_is_ready = hearing == LW_ANSWERED && lw_answer_is(&answer, "ready");
    if (live->worker_is_ready) {
        live->device = answer.fields[1];
        live->architecture = answer.fields[2];
        return true;
    }
    const char *why = hearing == LW_ANSWERED ? answer.fields[1]
                      : hearing == LW_SILENT ? "the wait was given up"
                                             : lw_log_text(live, live->worker_log);
    lw_replace_worker(live);
    return lw_fail(
        error,
        "a second process could not open the device: %s. Attempts need one, so the GPU must not be in "
        "an exclusive mode; --emulated needs no GPU",
        why);
}

void lw_replace_worker(lw_live *live)
{
    lw_stop_peer(&live->worker);
    live->worker = live->spare;
    live->worker_log = live->spare_log;
    live->spare = (lw_peer){0};
    live->worker_is_ready = false;
    lw_call_workers(live, NULL);
}

/* Its answers are never long in coming, and one that was not waited for would be taken for the next. */
bool lw_ask_program(lw_live *live, const char *activity, lw_answer *answer, GError **error)
{
    lw_hearing hearing;
    while ((hearing = lw_await(live, &live->program, activity, 0, answer)) == LW_SILENT)
        continue;
    if (hearing == LW_ANSWERED)
        return !lw_answer_is(answer, "refused") || lw_fail(error, "%s", answer->fields[1]);
    live->launch = 0;
    live->ending.status = live->program.status;
    return lw_fail(error, "the held program %s; start the session again",
                   lw_ending_text(live->arena, live->program.status));
}
