#include "ui/live/peers.h"

#include "base/child.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNEL = 200, SHARED_MEMORY, MOMENT_MS = 50 };

static bool open_file(const char *path, int flags, int *descriptor, GError **error)
{
    *descriptor = open(path, flags | O_CLOEXEC, 0600);
    return *descriptor >= 0 || lw_fail(error, "cannot open %s: %s", path, g_strerror(errno));
}

bool lw_start_peer(lw_peer *peer, const lw_peer_request *request, GError **error)
{
    const int writing = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
    lw_child_request child = {.words = request->words,
                              .folder = request->folder,
                              .environment = request->environment,
                              .socket_type = SOCK_STREAM,
                              .socket_number = CHANNEL,
                              .handed = {-1, -1, -1, request->shared_memory},
                              .numbers = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, SHARED_MEMORY},
                              .handed_count = LW_MOST_HANDED};
    int *streams = child.handed;
    *peer = (lw_peer){0};
    bool has_started =
        open_file(request->input ? request->input : "/dev/null", O_RDONLY, &streams[STDIN_FILENO], error) &&
        open_file(request->output, writing, &streams[STDOUT_FILENO], error) &&
        open_file(request->errors, writing, &streams[STDERR_FILENO], error) &&
        lw_start_with_socket(&child, &peer->pid, &peer->channel, error);
    for (int k = STDIN_FILENO; k <= STDERR_FILENO; k++)
        if (streams[k] >= 0)
            close(streams[k]);
    if (has_started)
        peer->unread = g_string_new("");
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
