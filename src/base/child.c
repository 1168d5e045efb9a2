#include "base/child.h"

#include "base/error.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WAIT_FACTOR = 10 };

void lw_leave_parent(void)
{
    /* The parent's handlers would redraw its screen or tidy its files. */
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void lw_enter_child(double seconds)
{
    lw_leave_parent();
    /* The limit is on processor time, so that a busy machine refuses nothing. The alarm ends a wait. */
    const struct timeval limit = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * G_USEC_PER_SEC)};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = limit}, NULL);
    alarm((unsigned)ceil(seconds * WAIT_FACTOR));
}

bool lw_ran_out_of_time(int status)
{
    return WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM);
}

static void detach(G_GNUC_UNUSED void *data)
{
    lw_leave_parent();
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

bool lw_start_with_socket(const lw_child_request *request, GPid *pid, int *socket, GError **error)
{
    g_autofree const char **words = g_new0(const char *, request->words.count + 1);
    for (size_t i = 0; i < request->words.count; i++)
        words[i] = request->words.items[i];
    int ends[2];
    if (socketpair(AF_UNIX, request->socket_type | SOCK_CLOEXEC, 0, ends) != 0)
        return lw_fail(error, "cannot start %s: %s", words[0], g_strerror(errno));
    int streams[] = {-1, -1, -1}, ours[LW_MOST_HANDED + 1] = {ends[1]},
        theirs[LW_MOST_HANDED + 1] = {request->socket_number};
    size_t count = 1;
    for (size_t i = 0; i < request->handed_count; i++)
        if (request->numbers[i] <= STDERR_FILENO) {
            streams[request->numbers[i]] = request->handed[i];
        } else {
            ours[count] = request->handed[i];
            theirs[count++] = request->numbers[i];
        }
    int *pipes = request->output_pipes;
    bool has_started = g_spawn_async_with_pipes_and_fds(
        request->folder, words, (const char *const *)request->environment,
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, detach, NULL, streams[0],
        streams[1], streams[2], ours, theirs, count, pid, NULL, pipes, pipes ? pipes + 1 : NULL, error);
    close(ends[1]);
    if (has_started)
        *socket = ends[0];
    else
        close(ends[0]);
    return has_started;
}
