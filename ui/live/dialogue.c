/* A live session in lines: commands from standard input, and replies as text or as JSON. */
#include "ui/live/orders.h"

#include "ui/text.h"
#include "ui/views/json.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { MAP_ROWS = 24, TICK_MS = 200 };

typedef struct {
    lw_desk desk;
    bool as_json, has_user;
    const char *activity; /* that was last announced */
    lw_arena *waiting;    /* while the editor has the terminal, holds the replies */
    lw_page backlog;
} dialogue;

static volatile sig_atomic_t is_interrupted, must_end;

static void on_signal(int number)
{
    is_interrupted = true;
    must_end = must_end || number != SIGINT;
}

static void take_signals(G_GNUC_UNUSED void *self)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t k = 0; k < G_N_ELEMENTS(numbers); k++)
        sigaction(numbers[k], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
}

static bool goes_on(void *self, const char *activity)
{
    dialogue *d = self;
    if (!d->desk.live && activity != d->activity)
        lw_print(stderr, "%s...\n", activity);
    d->activity = activity;
    return !must_end && (!is_interrupted || d->waiting);
}

static void tell(void *self, const lw_reply *reply)
{
    dialogue *d = self;
    if (d->as_json) {
        json_dumpf(reply->record, stdout, 0);
        putchar('\n');
    } else if (d->waiting) {
        LW_EACH(paragraph, reply->page.paragraphs)
            lw_page_say(&d->backlog, paragraph->style, "%s", paragraph->text);
    } else {
        lw_print_page(stdout, &reply->page);
    }
    fflush(stdout);
}

static void pass_on(void *self, const char *bytes, size_t size, bool is_error)
{
    const dialogue *d = self;
    g_autoptr(lw_arena) arena = lw_arena_new();
    if (!d->as_json) {
        fwrite(bytes, 1, size, is_error ? stderr : stdout);
        fflush(stdout);
        return;
    }
    lw_reply reply = lw_new_reply(arena, "output");
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)size);
    lw_add_field(&reply, "stream", json_string(is_error ? "stderr" : "stdout"));
    lw_add_field(&reply, "text", json_string(text));
    tell(self, &reply);
}

static void lend_terminal(void *self, bool lends)
{
    dialogue *d = self;
    if (lends) {
        d->waiting = lw_arena_new();
        d->backlog = (lw_page){.arena = d->waiting};
        return;
    }
    lw_print_page(stdout, &d->backlog);
    g_clear_pointer(&d->waiting, lw_arena_free);
    is_interrupted = false;
}

static void prompt(const dialogue *d)
{
    fflush(stdout);
    if (d->has_user && !d->desk.is_over)
        fputs("live> ", stderr);
}

/* Waits for a save, or for more of the input. False at the input's end. */
static bool read_more(dialogue *d, GString *input)
{
    struct pollfd watched[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = d->desk.live->watch, .events = POLLIN}};
    char bytes[4096];
    if (poll(watched, G_N_ELEMENTS(watched), TICK_MS) <= 0)
        return true;
    if (watched[1].revents && lw_try_saved(&d->desk))
        prompt(d);
    ssize_t size = watched[0].revents ? read(STDIN_FILENO, bytes, sizeof bytes) : 0;
    g_string_append_len(input, bytes, MAX(size, 0));
    return !watched[0].revents || size > 0 || (size < 0 && errno == EINTR);
}

/* False if a script's command was refused, or the script was interrupted. */
static bool converse(dialogue *d)
{
    g_autoptr(GString) input = g_string_new("");
    bool is_open = true, was_obeyed = true;
    prompt(d);
    while (!d->desk.is_over && !must_end && (is_open || input->len) && (d->has_user || !is_interrupted)) {
        const char *end = memchr(input->str, '\n', input->len);
        if (is_interrupted && d->has_user) {
            is_interrupted = false;
            fputs("\n`quit` ends the session.\n", stderr);
            prompt(d);
        }
        if (!end && is_open) {
            is_open = read_more(d, input);
            continue;
        }
        size_t length = end ? (size_t)(end - input->str) : input->len;
        g_autofree char *line = g_strndup(input->str, length);
        g_string_erase(input, 0, (gssize)(length + (end != NULL)));
        was_obeyed &= lw_obey(&d->desk, line);
        is_interrupted = is_interrupted && !d->has_user;
        prompt(d);
    }
    return d->has_user || (was_obeyed && !is_interrupted);
}

lw_exit lw_hold_dialogue(const lw_live_request *request, bool as_json, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    dialogue d = {.as_json = as_json, .has_user = isatty(STDIN_FILENO)};
    d.desk = (lw_desk){.tell = tell,
                       .lend_terminal = lend_terminal,
                       .self = &d,
                       .columns = lw_stream_width(stdout),
                       .rows = MAP_ROWS};
    d.desk.live = lw_open_live(arena, request, (lw_live_listener){take_signals, goes_on, pass_on, &d}, error);
    if (!d.desk.live)
        return LW_EXIT_BAD_INPUT;
    lw_tell_hold(&d.desk);
    if (d.has_user)
        fputs("`edit` opens the kernel, and `help` lists the commands.\n", stderr);
    return converse(&d) || d.desk.status ? d.desk.status : LW_EXIT_BAD_INPUT;
}
