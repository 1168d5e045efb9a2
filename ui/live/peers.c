#include "ui/live/peers.h"

#include "base/child.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNEL = 200, SHARED_MEMORY, MOMENT_MS = 50 };

/* An attempt that faults is no reason for a core file. */
static void detach(G_GNUC_UNUSED void *data)
{
    lw_leave_parent();
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static bool open_file(const char *path, int flags, int *descriptor, GError **error)
{
    *descriptor = open(path, flags | O_CLOEXEC, 0600);
    return *descriptor >= 0 || lw_fail(error, "cannot open %s: %s", path, g_strerror(errno));
}

bool lw_start_peer(lw_peer *peer, const lw_peer_request *request, GError **error)
{
    g_autofree const char **words = g_new0(const char *, request->words.count + 1);
    memcpy((void *)words, (const void *)request->words.items, request->words.count * sizeof *words);
    const int writing = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
    int ends[2] = {-1, -1}, input = -1, output = -1, errors = -1;
    *peer = (lw_peer){0};
    bool has_started = (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ||
                        lw_fail(error, "cannot make a socket: %s", g_strerror(errno))) &&
                       open_file(request->input ? request->input : "/dev/null", O_RDONLY, &input, error) &&
                       open_file(request->output, writing, &output, error) &&
                       open_file(request->errors, writing, &errors, error) &&
                       g_spawn_async_with_pipes_and_fds(
                           request->folder, words, (const char *const *)request->environment,
                           G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, detach, NULL, input, output,
                           errors, (int[]){ends[1], request->shared_memory}, (int[]){CHANNEL, SHARED_MEMORY},
                           2, &peer->pid, NULL, NULL, NULL, error);
    const int unused[] = {ends[1], input, output, errors, has_started ? -1 : ends[0]};
    for (size_t k = 0; k < G_N_ELEMENTS(unused); k++)
        if (unused[k] >= 0)
            close(unused[k]);
    if (has_started)
        *peer = (lw_peer){.pid = peer->pid, .channel = ends[0], .unread = g_string_new("")};
    return has_started;
}

static void forget(lw_peer *peer, int status)
{
    close(peer->channel);
    g_string_free(peer->unread, true);
    *peer = (lw_peer){.status = status};
}

void lw_stop_peer(lw_peer *peer)
{
    int status = 0;
    if (!peer->pid)
        return;
    kill(-peer->pid, SIGKILL);
    while (waitpid(peer->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    forget(peer, status);
}

void lw_send(lw_peer *peer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    if (peer->pid)
        send(peer->channel, line, strlen(line), MSG_NOSIGNAL);
}

static bool take_line(lw_arena *arena, lw_peer *peer, lw_answer *answer)
{
    const char *end = strchr(peer->unread->str, '\n');
    if (!end)
        return false;
    char *rest = lw_format(arena, "%.*s", (int)(end - peer->unread->str), peer->unread->str);
    g_string_erase(peer->unread, 0, end + 1 - peer->unread->str);
    for (int k = 0; k < LW_ANSWER_FIELDS; k++)
        answer->fields[k] = rest ? strsep(&rest, "\t") : "";
    return true;
}

lw_hearing lw_hear(lw_arena *arena, lw_peer *peer, lw_answer *answer)
{
    if (!peer->pid)
        return LW_ENDED;
    if (take_line(arena, peer, answer))
        return LW_ANSWERED;
    char bytes[4096];
    poll(&(struct pollfd){.fd = peer->channel, .events = POLLIN}, 1, MOMENT_MS);
    /* Its end is looked for first, so that no last words are missed. Its own children may hold the socket. */
    siginfo_t ending = {0};
    waitid(P_PID, (id_t)peer->pid, &ending, WEXITED | WNOHANG | WNOWAIT);
    ssize_t size = recv(peer->channel, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size > 0) {
        g_string_append_len(peer->unread, bytes, size);
        return take_line(arena, peer, answer) ? LW_ANSWERED : LW_SILENT;
    }
    int status = 0;
    if (ending.si_pid && waitpid(peer->pid, &status, 0) > 0) {
        forget(peer, status);
        return LW_ENDED;
    }
    if (size == 0)
        g_usleep(2000);
    return LW_SILENT;
}

bool lw_answer_is(const lw_answer *answer, const char *word)
{
    return g_strcmp0(answer->fields[0], word) == 0;
}

long lw_answer_number(const lw_answer *answer, int field)
{
    return g_ascii_strtoll(answer->fields[field], NULL, 10);
}

const char *lw_ending_text(lw_arena *arena, int status)
{
    return WIFEXITED(status) ? lw_format(arena, "exited with status %d", WEXITSTATUS(status))
                             : lw_format(arena, "was ended by a signal: %s", g_strsignal(WTERMSIG(status)));
}
