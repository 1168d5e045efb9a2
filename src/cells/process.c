#include "cells/process.h"

#include "base/child.h"
#include "base/error.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONTROL = 3, POLL_MILLISECONDS = 20, GRACE_SECONDS = 2, CHUNK = 65536, MOST_CHUNKS = 32 };

static volatile sig_atomic_t is_interrupted, must_end;

static void note(int number)
{
    is_interrupted = true;
    must_end |= number != SIGINT;
}

void lw_catch_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESTART}, NULL);
}

bool lw_is_interrupted(void)
{
    return is_interrupted;
}

bool lw_must_end(void)
{
    return must_end;
}

void lw_forget_interrupt(void)
{
    is_interrupted = must_end;
}

bool lw_start_process(lw_process *process, const char *folder, const lw_strings *command, GError **error)
{
    *process = (lw_process){0};
    const lw_child_request request = {.words = *command,
                                      .folder = folder,
                                      .socket_type = SOCK_SEQPACKET,
                                      .socket_number = CONTROL,
                                      .output_pipes = process->streams};
    bool started = lw_start_with_socket(&request, &process->pid, &process->control, error);
    for (int i = 0; started && i < 2; i++)
        fcntl(process->streams[i], F_SETFL, O_NONBLOCK);
    return started;
}

/* A pipe holds less than the most that is read here, so all that was written before the call is passed on. */
static void drain(lw_process *process, const lw_sink *sink)
{
    static char chunk[CHUNK];
    for (lw_stream stream = LW_TO_STDOUT; stream <= LW_TO_STDERR; stream++)
        for (int i = 0; i < MOST_CHUNKS && process->streams[stream] >= 0; i++) {
            ssize_t size = read(process->streams[stream], chunk, sizeof chunk);
            if (size > 0)
                sink->write(sink->data, stream, chunk, (size_t)size);
            if (size == 0) {
                close(process->streams[stream]);
                process->streams[stream] = -1;
            }
            if (size < (ssize_t)sizeof chunk)
                break;
        }
}

static void close_all(lw_process *process)
{
    process->pid = 0;
    for (int i = 0; i < 2; i++)
        if (process->streams[i] >= 0)
            close(process->streams[i]);
    close(process->control);
}

size_t lw_await_packet(lw_process *process, const lw_sink *sink, char *packet, size_t room)
{
    gint64 deadline = 0;
    for (int control = process->control;;) {
        if (is_interrupted && !deadline) {
            deadline = g_get_monotonic_time() + GRACE_SECONDS * G_USEC_PER_SEC;
            kill(-process->pid, SIGINT);
        } else if (deadline && g_get_monotonic_time() > deadline) {
            process->was_killed = true;
            kill(-process->pid, SIGKILL);
        }
        struct pollfd waits[] = {
            {control, POLLIN, 0}, {process->streams[0], POLLIN, 0}, {process->streams[1], POLLIN, 0}};
        poll(waits, G_N_ELEMENTS(waits), control < 0 ? 1 : POLL_MILLISECONDS);
        ssize_t size = waits[0].revents ? recv(control, packet, room, MSG_DONTWAIT) : -1;
        control = waits[0].revents && size <= 0 ? -1 : control;
        bool has_ended = size <= 0 && waitpid(process->pid, &process->status, WNOHANG) == process->pid;
        drain(process, sink);
        if (has_ended)
            close_all(process);
        if (has_ended || size > 0)
            return (size_t)MAX(size, 0);
    }
}

void lw_end_process(lw_process *process)
{
    if (!process->pid)
        return;
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, &process->status, 0);
    close_all(process);
}

int lw_run_process(const char *folder, const lw_strings *command, const lw_sink *sink, GError **error)
{
    lw_process process = {0};
    char packet;
    if (!lw_start_process(&process, folder, command, error))
        return -1;
    while (process.pid)
        lw_await_packet(&process, sink, &packet, 1);
    if (is_interrupted)
        lw_fail(error, "The cell was interrupted. Nothing is lost.");
    else if (WIFEXITED(process.status))
        return WEXITSTATUS(process.status);
    else
        lw_fail(error, "%s was ended by a signal: %s", command->items[0],
                g_strsignal(WTERMSIG(process.status)));
    return -1;
}

static void append(void *text, G_GNUC_UNUSED lw_stream stream, const char *bytes, size_t size)
{
    g_string_append_len(text, bytes, (gssize)size);
}

lw_sink lw_sink_into(GString *text)
{
    return (lw_sink){append, text};
}
