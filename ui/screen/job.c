#include "ui/screen/job.h"

#include "ui/text.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_OUTPUT = 1 << 16, GRACE_US = 2 * G_USEC_PER_SEC };

/* In a session of its own, the job cannot write on the screen, and all that it starts can be found. */
static void detach(G_GNUC_UNUSED void *data)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

bool lw_start_job(lw_job *job, const lw_job_kind *kind, const lw_strings *words, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return false;
    lw_strings arguments = {0}, quoted = {0};
    LW_EACH(word, *words) {
        LW_PUSH(arena, arguments, word == words->items && g_str_equal(*word, "loopwright") ? self : *word);
        LW_PUSH(arena, quoted, lw_shell_word(arena, *word));
    }
    LW_PUSH(arena, arguments, NULL);

    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_child_setup(launcher, detach, NULL, NULL);
    GSubprocess *process = g_subprocess_launcher_spawnv(launcher, arguments.items, error);
    if (!process)
        return false;
    const char *identifier = g_subprocess_get_identifier(process);
    guint revision = job->revision + 1;
    lw_clear_job(job);
    *job = (lw_job){.kind = kind,
                    .process = process,
                    .session = identifier ? (pid_t)g_ascii_strtoll(identifier, NULL, 10) : 0,
                    .output = g_string_new(NULL),
                    .revision = revision,
                    .started = g_get_monotonic_time()};
    g_string_printf(job->output, "$ %s\n", lw_join(arena, &quoted, " "));
    return true;
}

/* The job's children make process groups of their own, so only their session says whose they are. */
static void kill_session(pid_t session)
{
    g_autoptr(GDir) processes = session ? g_dir_open("/proc", 0, NULL) : NULL;
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t process = (pid_t)g_ascii_strtoll(name, NULL, 10);
        if (process > 0 && getsid(process) == session)
            kill(process, SIGKILL);
    }
}

static void read_output(lw_job *job)
{
    GPollableInputStream *pipe = G_POLLABLE_INPUT_STREAM(g_subprocess_get_stdout_pipe(job->process));
    char bytes[MOST_OUTPUT];
    gssize count = g_pollable_input_stream_read_nonblocking(pipe, bytes, sizeof bytes, NULL, NULL);
    if (count <= 0)
        return;
    for (gssize i = 0; i < count; i++)
        g_string_append_c(job->output, bytes[i] ? bytes[i] : ' ');
    if (job->output->len > MOST_OUTPUT)
        g_string_erase(job->output, 0, (gssize)job->output->len - MOST_OUTPUT);
    job->revision++;
}

void lw_poll_job(lw_job *job)
{
    if (!job->process)
        return;
    /* Asked first, so that all that it printed before it ended is read below: a pipe holds no more. */
    bool has_ended = !g_subprocess_get_identifier(job->process);
    read_output(job);
    if (job->cancelled && (has_ended || g_get_monotonic_time() > job->cancelled + GRACE_US))
        kill_session(job->session);
    if (!has_ended)
        return;
    job->status = g_subprocess_get_if_exited(job->process) ? g_subprocess_get_exit_status(job->process) : -1;
    g_clear_object(&job->process);
}

const char *lw_last_job_line(lw_arena *arena, const lw_job *job)
{
    char *text = g_strchomp(lw_strdup(arena, job->output->str));
    const char *last = strrchr(text, '\n');
    return last ? lw_printable_line(arena, last + 1, -1) : "";
}

void lw_cancel_job(lw_job *job)
{
    if (!job->process || !job->session || job->cancelled)
        return;
    kill(-job->session, SIGTERM);
    job->cancelled = g_get_monotonic_time();
}

void lw_clear_job(lw_job *job)
{
    g_clear_object(&job->process);
    if (job->output)
        g_string_free(job->output, true);
    *job = (lw_job){0};
}
