#include "ui/screen/job.h"

#include "ui/text.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <glib-unix.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OUTPUT = 1 << 16, GRACE_US = 2 * G_USEC_PER_SEC };

/* In a session of its own, the job cannot write on the screen, and all that it starts can be found. Leaving
 * that to these programs lets GLib spawn without a fork, which takes long once a large program has been
 * analysed. */
static const char *const detaching[] = {"setsid", "setpriv", "--pdeathsig=TERM", "--"};

/* Without a fork, G_SUBPROCESS_FLAGS_STDERR_MERGE closes the child's stdout, so the pipe is made here. */
static GSubprocess *spawn(const char *const *arguments, int *pipe, GError **error)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return NULL;
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_INHERIT_FDS);
    g_subprocess_launcher_take_stdout_fd(launcher, ends[1]);
    g_subprocess_launcher_take_stderr_fd(launcher, fcntl(ends[1], F_DUPFD_CLOEXEC, 0));
    GSubprocess *process = g_subprocess_launcher_spawnv(launcher, arguments, error);
    g_unix_set_fd_nonblocking(ends[0], true, NULL);
    if (process)
        *pipe = ends[0];
    else
        close(ends[0]);
    return process;
}

bool lw_start_job(lw_job *job, const lw_job_kind *kind, const lw_strings *words, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return false;
    lw_strings arguments = {0}, quoted = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(detaching); i++)
        LW_PUSH(arena, arguments, detaching[i]);
    LW_EACH(word, *words) {
        LW_PUSH(arena, arguments, word == words->items && g_str_equal(*word, "loopwright") ? self : *word);
        LW_PUSH(arena, quoted, lw_shell_word(arena, *word));
    }
    LW_PUSH(arena, arguments, NULL);

    int pipe = -1;
    GSubprocess *process = spawn(arguments.items, &pipe, error);
    if (!process)
        return false;
    const char *identifier = g_subprocess_get_identifier(process);
    guint revision = job->revision + 1;
    lw_clear_job(job);
    *job = (lw_job){.kind = kind,
                    .process = process,
                    .pipe = pipe,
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

    char bytes[MOST_OUTPUT];
    gssize count = read(job->pipe, bytes, sizeof bytes);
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
    close(job->pipe);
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
    if (kill(-job->session, SIGTERM) != 0)
        g_subprocess_send_signal(job->process, SIGTERM);
    job->cancelled = g_get_monotonic_time();
}

void lw_clear_job(lw_job *job)
{
    if (job->output)
        g_string_free(job->output, true);
    *job = (lw_job){0};
}
