/* A session's start and end, and its program. */
#include "ui/live/live.h"

#include "base/error.h"
#include "base/paths.h"
#include "runtime/live/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <unistd.h>

static void close_live(void *data)
{
    lw_live *live = data;
    lw_peer *peers[] = {&live->program, &live->compiler, &live->worker, &live->spare};
    const int descriptors[] = {live->lock, live->shared_memory, live->watch};
    for (size_t k = 0; k < G_N_ELEMENTS(peers); k++)
        if (peers[k]->pid)
            kill(-peers[k]->pid, SIGKILL);
    for (size_t k = 0; k < G_N_ELEMENTS(peers); k++)
        lw_stop_peer(peers[k]);
    for (size_t k = 0; k < G_N_ELEMENTS(descriptors); k++)
        if (descriptors[k] >= 0)
            close(descriptors[k]);
    g_strfreev(live->environment);
}

/* ---- The port's build folder ---- */

static bool holds_text(const char *path, const char *bytes, size_t size)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    return g_file_get_contents(path, &text, &length, NULL) && length == size &&
           memcmp(text, bytes, size) == 0;
}

/* A file that is already there keeps its time, so that make builds nothing anew. */
static bool unpack_runtime(lw_live *live, GError **error)
{
    GResource *resource = lw_live_files_get_resource();
    g_auto(GStrv) names = g_resource_enumerate_children(resource, "/loopwright/live/", 0, error);
    for (char **name = names; name && *name; name++) {
        g_autoptr(GBytes) bytes =
            g_resource_lookup_data(resource, lw_format(live->arena, "/loopwright/live/%s", *name), 0, NULL);
        size_t size = 0;
        const char *text = g_bytes_get_data(bytes, &size);
        const char *path = lw_format(live->arena, "%s/runtime/%s", live->build, *name);
        if (!holds_text(path, text, size) && !g_file_set_contents(path, text, (gssize)size, error))
            return false;
    }
    return names != NULL;
}

static bool claim_folder(lw_live *live, GError **error)
{
    if (g_mkdir_with_parents(lw_format(live->arena, "%s/runtime", live->build), 0777) == 0)
        live->lock =
            open(lw_format(live->arena, "%s/lock", live->build), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (live->lock < 0)
        return lw_fail(error, "cannot write in %s: %s; copy the port to a folder of your own", live->build,
                       g_strerror(errno));
    if (flock(live->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return lw_fail(error, "another live session has %s; end that one, or copy the folder",
                       live->request.folder);
    live->shared_memory = memfd_create("loopwright-snapshot", MFD_CLOEXEC);
    return live->shared_memory >= 0 || lw_fail(error, "cannot make shared memory: %s", g_strerror(errno));
}

static bool write_first_draft(lw_live *live, const char *draft, GError **error)
{
    const char *name = live->request.kernel->name;
    live->draft_path = lw_format(live->arena, "%s/build/live/%s.cu", live->request.folder, name);
    if (g_file_test(live->draft_path, G_FILE_TEST_EXISTS) &&
        !holds_text(live->draft_path, draft, strlen(draft))) {
        const char *stem = lw_format(live->arena, "%s/build/live/%s-earlier", live->request.folder, name);
        live->earlier_path = lw_format(live->arena, "%s.cu", stem);
        for (int number = 2; g_file_test(live->earlier_path, G_FILE_TEST_EXISTS); number++)
            live->earlier_path = lw_format(live->arena, "%s-%d.cu", stem, number);
        if (g_rename(live->draft_path, live->earlier_path) != 0)
            return lw_fail(error, "cannot move an earlier session's draft to %s: %s", live->earlier_path,
                           g_strerror(errno));
    }
    if (!g_file_set_contents(live->draft_path, draft, -1, error))
        return false;
    /* Without this a save is still seen at the next command. */
    live->watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (live->watch >= 0)
        inotify_add_watch(live->watch, live->build, IN_CLOSE_WRITE | IN_MOVED_TO);
    return true;
}

static bool build(lw_live *live, GError **error)
{
    if (!unpack_runtime(live, error))
        return false;
    if (lw_make(live, live->request.emulated ? "live-emulated" : "live-cuda", NULL, NULL, "Building the port",
                error))
        return true;
    g_prefix_error(error, "cannot build %s for a live session: ", live->request.folder);
    return false;
}

/* ---- The program ---- */

static void note_array(lw_live *live, const lw_answer *answer)
{
    LW_PUSH(live->arena, live->arrays,
            (lw_live_array){answer->fields[1], answer->fields[2], lw_answer_number(answer, 3),
                            lw_answer_number(answer, 4), lw_answer_number(answer, 5),
                            lw_answer_number(answer, 6), lw_answer_number(answer, 7)});
}

/* Until it is held, or has ended. */
static bool follow_program(lw_live *live, const char *activity, GError **error)
{
    const lw_live_kernel *kernel = live->request.kernel;
    lw_answer answer;
    lw_hearing hearing;
    live->launch = 0;
    live->has_results = false;
    live->arrays.count = live->arguments.count = live->unchanged.count = 0;
    live->ending = (lw_live_ending){.launches = -1, .fallback = ""};
    while ((hearing = lw_await(live, &live->program, activity, 0, &answer)) == LW_ANSWERED) {
        if (lw_answer_is(&answer, "array"))
            note_array(live, &answer);
        else if (lw_answer_is(&answer, "argument"))
            LW_PUSH(live->arena, live->arguments,
                    (lw_live_argument){lw_answer_number(&answer, 1), lw_answer_number(&answer, 2)});
        else if (lw_answer_is(&answer, "unchanged"))
            LW_PUSH(live->arena, live->unchanged, answer.fields[1]);
        else if (lw_answer_is(&answer, "ended"))
            live->ending = (lw_live_ending){0, lw_answer_number(&answer, 1), lw_answer_number(&answer, 2),
                                            answer.fields[3]};
        else
            break;
    }
    if (hearing == LW_ANSWERED && lw_answer_is(&answer, "held")) {
        live->launch = lw_answer_number(&answer, 1);
        live->is_idle = lw_answer_number(&answer, 2);
        return true;
    }
    lw_stop_peer(&live->program);
    live->ending.status = live->program.status;
    if (hearing == LW_ANSWERED)
        return lw_fail(error, "%s cannot be held: %s. Edit it in %s, and run `loopwright verify`",
                       kernel->name, answer.fields[1], kernel->file);
    return hearing == LW_ENDED || lw_fail(error, "the program was stopped");
}

static bool explain_early_end(lw_live *live, GError **error)
{
    const lw_live_ending *ending = &live->ending;
    const char *name = live->request.kernel->name;
    const char *how = lw_ending_text(live->arena, ending->status);
    if (ending->launches > 0)
        return lw_fail(error, "the program %s after launch %ld of %s; give --launch no more than that", how,
                       ending->launches, name);
    if (*ending->fallback)
        return lw_fail(error, "the program %s, and never launched %s; %s", how, name, ending->fallback);
    return lw_fail(
        error, "the program %s before it came to %s. Its arguments go after --, and its input after --input",
        how, name);
}

lw_live *lw_open_live(lw_arena *arena, const lw_live_request *request, lw_live_listener listener,
                      GError **error)
{
    const lw_workshop *workshop = lw_open_workshop(arena, error);
    if (!workshop)
        return NULL;
    const lw_live_kernel *kernel = request->kernel;
    lw_live *live = lw_arena_adopt(arena, LW_NEW(arena, lw_live), close_live);
    g_autofree char *folder = g_canonicalize_filename(request->folder, NULL);
    *live =
        (lw_live){.arena = arena,
                  .request = *request,
                  .listener = listener,
                  .workshop = workshop,
                  .build = lw_format(arena, "%s/build/live", folder),
                  .file_text = kernel->file_text,
                  .lock = -1,
                  .shared_memory = -1,
                  .watch = -1,
                  .environment = g_environ_setenv(g_get_environ(), "LW_LIVE_FOLDER", workshop->folder, true)};
    if (listener.opened)
        listener.opened(listener.self);
    const char *draft = lw_kernel_draft(arena, kernel);
    if (!claim_folder(live, error) || !build(live, error) || !lw_start_program(live, error) ||
        !lw_call_workers(live, error))
        return NULL;
    lw_send(&live->program, "hold\t%s\t%s\t%ld", kernel->site, kernel->name, request->launch);
    if (!follow_program(live, "Running the program up to the kernel", error) ||
        (!live->launch && !explain_early_end(live, error)))
        return NULL;
    return write_first_draft(live, draft, error) && lw_try(live, draft, (unsigned[3]){0}, true, error) ? live
                                                                                                       : NULL;
}

bool lw_resume_live(lw_live *live, long launch, bool checks, GError **error)
{
    const lw_attempt *attempt = live->current;
    lw_answer answer;
    /* A held launch's results are the original loop's, so a step of one runs no edit. */
    bool is_step = launch == live->launch + 1, is_used = attempt->number && !is_step;
    if (!is_step && !lw_check_current(live, "the program does not go on with it", error))
        return false;
    lw_send(&live->program, "use\t%s\t%s", is_used ? attempt->binary : "", is_used ? attempt->symbol : "");
    if (!lw_ask_program(live, "Loading the kernel", &answer, error))
        return false;
    /* A worker serves one snapshot. */
    if (launch) {
        lw_replace_worker(live);
    } else {
        lw_stop_peer(&live->worker);
        lw_stop_peer(&live->spare);
    }
    lw_send(&live->program, "resume\t%ld\t%d", launch, checks);
    return follow_program(live, "Running the program", error) &&
           (!live->launch || lw_try(live, attempt->draft, attempt->block, true, error));
}

static void unmap(void *file)
{
    g_mapped_file_unref(file);
}

const double *lw_live_values(lw_arena *arena, lw_live *live, const lw_live_array *array, const char *when,
                             GError **error)
{
    lw_answer answer;
    const char *path = lw_workshop_path(live->workshop, "values");
    if (g_str_equal(when, "after") && !live->has_results) {
        lw_fail(error, "attempt %d left no results", live->current->number);
        return NULL;
    }
    lw_send(&live->program, "values\t%td\t%s", array - live->arrays.items, when);
    GMappedFile *file = lw_ask_program(live, "Reading the array", &answer, error)
                            ? g_mapped_file_new(path, false, error)
                            : NULL;
    g_unlink(path);
    if (!file)
        return NULL;
    lw_arena_adopt(arena, file, unmap);
    if (array->count && g_mapped_file_get_length(file) == (size_t)array->count * sizeof(double))
        return (const double *)(const void *)g_mapped_file_get_contents(file);
    lw_fail(error, "the kernel reaches none of %s", array->name);
    return NULL;
}
