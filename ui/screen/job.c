#include "ui/screen/job.h"

#include "ui/text.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* In a session of its own, the job cannot write on the screen and is cancelled as one group. */
static void detach(G_GNUC_UNUSED void *data)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

bool lw_start_job(lw_job *job, const lw_strings *arguments, GError **error)
{
    lw_clear_job(job);
    g_autoptr(lw_arena) arena = lw_arena_new();
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return false;
    lw_strings words = {0};
    LW_PUSH(arena, words, program);
    LW_EACH(argument, *arguments)
        LW_PUSH(arena, words, *argument);
    LW_PUSH(arena, words, NULL);

    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_child_setup(launcher, detach, NULL, NULL);
    job->process = g_subprocess_launcher_spawnv(launcher, words.items, error);
    if (!job->process)
        return false;
    const char *identifier = g_subprocess_get_identifier(job->process);
    job->group = identifier ? (pid_t)g_ascii_strtoll(identifier, NULL, 10) : 0;
    job->started = g_get_monotonic_time();
    job->output = g_string_new(NULL);
    g_string_printf(job->output, "$ %s\n", lw_loopwright_command(arena, arguments));
    return true;
}

void lw_poll_job(lw_job *job)
{
    if (!job->process)
        return;
    /* Asked first, so that all that it printed before it ended is read below. */
    bool has_ended = !g_subprocess_get_identifier(job->process);
    GPollableInputStream *pipe = G_POLLABLE_INPUT_STREAM(g_subprocess_get_stdout_pipe(job->process));
    char bytes[4096];
    gssize count;
    while ((count = g_pollable_input_stream_read_nonblocking(pipe, bytes, sizeof bytes, NULL, NULL)) > 0)
        g_string_append_len(job->output, bytes, count);
    if (!has_ended)
        return;
    job->status = g_subprocess_get_if_exited(job->process) ? g_subprocess_get_exit_status(job->process) : -1;
    g_clear_object(&job->process);
}

void lw_cancel_job(lw_job *job)
{
    if (!job->process || !job->group)
        return;
    kill(-job->group, job->was_cancelled ? SIGKILL : SIGTERM);
    job->was_cancelled = true;
}

void lw_clear_job(lw_job *job)
{
    lw_cancel_job(job);
    g_clear_object(&job->process);
    if (job->output)
        g_string_free(job->output, true);
    *job = (lw_job){0};
}
