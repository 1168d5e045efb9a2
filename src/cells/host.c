#include "cells/host.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { PACKET_BYTES = 65536, MOST_WORDS = 4, STACK_BYTES = 1 << 29 };

/* People put large arrays on the stack. */
static bool start(lw_process *host, lw_toolchain *tools, GError **error)
{
    if (!lw_build_host(tools, error))
        return false;
    struct rlimit usual;
    getrlimit(RLIMIT_STACK, &usual);
    setrlimit(RLIMIT_STACK,
              &(struct rlimit){MAX(usual.rlim_cur, MIN(usual.rlim_max, STACK_BYTES)), usual.rlim_max});
    bool started = lw_start_process(
        host, NULL, &(lw_strings){(const char *[]){tools->host, tools->workshop->folder}, 2, 0}, error);
    setrlimit(RLIMIT_STACK, &usual);
    return started;
}

static void send_order(const lw_process *host, const lw_order *order)
{
    g_autoptr(GString) packet = g_string_new(NULL);
    g_string_append_printf(packet, "%s%c%s%c%s%s%s%s%ccell%c", order->only_loads ? "load" : "run", 0,
                           order->library, 0, order->checks_races ? "r" : "", order->gives_times ? "t" : "",
                           order->is_timed ? "w" : "", order->binds_lazily ? "l" : "", 0, 0);
    LW_EACH(argument, order->arguments)
        g_string_append_len(packet, *argument, (gssize)strlen(*argument) + 1);
    send(host->control, packet->str, packet->len, MSG_NOSIGNAL);
}

static void pass_plot(const lw_toolchain *tools, const char *const *words, const lw_cell_output *output)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(lw_workshop_path(tools->workshop, "plot"), false, NULL);
    lw_cell_array array = {words[1], g_ascii_strtoull(words[2], NULL, 10),
                           g_ascii_strtoull(words[3], NULL, 10), NULL};
    if (file && array.rows &&
        g_mapped_file_get_length(file) == array.rows * MAX(array.columns, 1) * sizeof(double)) {
        array.values = (const double *)g_mapped_file_get_contents(file);
        output->plot(output->sink.data, &array);
    } else {
        static const char complaint[] =
            "warning: the plot's data could not be written; is TMPDIR's disk full?\n";
        output->sink.write(output->sink.data, LW_TO_STDERR, complaint, strlen(complaint));
    }
}

static const char *cause_of_death(lw_arena *arena, const lw_process *host)
{
    if (host->was_killed)
        return "it was interrupted, but was within a library or waiting for the GPU, and did not stop";
    if (WIFEXITED(host->status))
        return lw_format(arena, "it ended its process, with status %d", WEXITSTATUS(host->status));
    int number = WTERMSIG(host->status);
    if (number == SIGKILL)
        return "its process was killed, perhaps for want of memory";
    return lw_format(arena, "it crashed within a library or another thread (%s)", g_strsignal(number));
}

bool lw_run_in_host(lw_process *host, lw_toolchain *tools, const lw_order *order,
                    const lw_cell_output *output, lw_ending *ending, GError **error)
{
    lw_arena *arena = tools->workshop->arena;
    if (!host->pid && !start(host, tools, error))
        return false;
    send_order(host, order);
    g_autofree char *packet = g_malloc(PACKET_BYTES + 1);
    for (size_t size; (size = lw_await_packet(host, &output->sink, packet, PACKET_BYTES));) {
        packet[size] = 0;
        const char *words[MOST_WORDS], *at = packet;
        for (int i = 0; i < MOST_WORDS; i++, at = MIN(at + strlen(at) + 1, packet + size))
            words[i] = at;
        if (g_str_equal(words[0], "plot")) {
            pass_plot(tools, words, output);
            send(host->control, "", 1, MSG_NOSIGNAL);
            continue;
        }
        *ending = (lw_ending){LW_CELL_DONE, 0, NULL};
        if (g_str_equal(words[0], "failed")) {
            int step = (int)g_ascii_strtoll(words[1], NULL, 10);
            *ending = (lw_ending){step < 0 ? LW_CELL_NOT_LOADED : LW_CELL_STOPPED, step,
                                  lw_strdup(arena, words[2])};
        } else if (g_str_equal(words[0], "lost")) {
            *ending = (lw_ending){LW_CELL_LOST, 0, lw_strdup(arena, words[1])};
            lw_end_process(host);
        }
        return true;
    }
    *ending = (lw_ending){LW_CELL_LOST, 0, cause_of_death(arena, host)};
    return true;
}
