#include "ui/cells/service.h"

#include "base/error.h"
#include "ui/cells/outputs.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 200 };

static void send_object(json_t *object)
{
    json_dumpf(object, stdout, JSON_COMPACT);
    json_decref(object);
    putchar('\n');
    fflush(stdout);
}

static void send_text(G_GNUC_UNUSED void *data, lw_stream stream, const char *text)
{
    send_object(lw_stream_output(stream, text));
}

static void send_display(G_GNUC_UNUSED void *data, const char *type, const char *content, const char *plain)
{
    send_object(lw_display_output(type, content, plain));
}

static json_t *completions(const lw_notebook *notebook, const char *prefix)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_strings names = lw_cell_completions(notebook, arena, prefix);
    json_t *matches = json_array();
    LW_EACH(name, names)
        json_array_append_new(matches, json_string(*name));
    return json_pack("{ss so}", "status", "ok", "matches", matches);
}

static json_t *answer(lw_notebook *notebook, const char *line, size_t size)
{
    json_error_t fault;
    json_auto_t *request = json_loadb(line, size, 0, &fault);
    const char *code = json_string_value(json_object_get(request, "code"));
    const char *prefix = json_string_value(json_object_get(request, "complete"));
    if (prefix)
        return completions(notebook, prefix);
    json_int_t number = json_integer_value(json_object_get(request, "number"));
    g_autoptr(GError) error = NULL;
    if (!code)
        lw_fail(&error, "The cell cannot be read: %s.", request ? "the request has no `code`" : fault.text);
    else if (lw_run_cell(notebook, number > 0 && number < G_MAXINT ? (int)number : notebook->engine->cell + 1,
                         json_string_value(json_object_get(request, "id")), code, &error))
        return json_pack("{ss}", "status", "ok");
    send_object(lw_error_output(error->message));
    return json_pack("{ss}", "status", "error");
}

bool lw_serve_cells(lw_arena *arena, const lw_notebook_options *options, GError **error)
{
    lw_notebook *notebook =
        lw_open_notebook(arena, options, &(lw_viewer){send_text, send_display, NULL}, error);
    if (!notebook)
        return false;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    send_object(
        json_pack("{ss ss sb}", "status", "ok", "version", LW_VERSION, "emulates", options->emulates));
    g_autoptr(GString) input = g_string_new(NULL);
    while (!lw_must_end()) {
        const char *end = memchr(input->str, '\n', input->len);
        if (end) {
            send_object(answer(notebook, input->str, (size_t)(end - input->str)));
            g_string_erase(input, 0, end + 1 - input->str);
        } else if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, POLL_MILLISECONDS) > 0) {
            char chunk[BUFSIZ];
            ssize_t size = read(STDIN_FILENO, chunk, sizeof chunk);
            if (size <= 0)
                break;
            g_string_append_len(input, chunk, size);
        }
    }
    return true;
}
