#include "profiles/workshop.h"

#include "base/error.h"
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { SHOWN_BYTES = 3000 };

static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t interruption, running;

static void pass_on(int number)
{
    interruption = number;
    if (running)
        kill(-running, number);
}

static void close_workshop(void *folder)
{
    lw_remove_tree(folder);
    g_free(folder);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        signal(passed_on[i], SIG_DFL);
    if (interruption)
        raise(interruption);
}

lw_workshop *lw_open_workshop(lw_arena *arena, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("loopwright-XXXXXX", error);
    if (!folder) {
        g_prefix_error(error, "set TMPDIR to a folder that you may write to: ");
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        sigaction(passed_on[i], &(struct sigaction){.sa_handler = pass_on, .sa_flags = SA_RESTART}, NULL);
    lw_workshop *workshop = LW_NEW(arena, lw_workshop);
    *workshop =
        (lw_workshop){arena, lw_arena_adopt(arena, g_canonicalize_filename(folder, NULL), close_workshop)};
    return workshop;
}

const char *lw_workshop_path(const lw_workshop *workshop, const char *name)
{
    return lw_format(workshop->arena, "%s/%s", workshop->folder, name);
}

bool lw_workshop_write(const lw_workshop *workshop, const char *name, const char *bytes, size_t size,
                       GError **error)
{
    const char *path = lw_workshop_path(workshop, name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

bool lw_workshop_unpack(const lw_workshop *workshop, GResource *resource, const char *name, GError **error)
{
    const char *prefix = lw_format(workshop->arena, "/loopwright/%s/", name);
    g_auto(GStrv) files = g_resource_enumerate_children(resource, prefix, 0, error);
    for (char **file = files; file && *file; file++) {
        g_autoptr(GBytes) bytes =
            g_resource_lookup_data(resource, lw_format(workshop->arena, "%s%s", prefix, *file), 0, error);
        if (!bytes || !lw_workshop_write(workshop, lw_format(workshop->arena, "%s/%s", name, *file),
                                         g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error))
            return false;
    }
    return files != NULL;
}

void lw_add_words(lw_arena *arena, lw_strings *command, ...)
{
    va_list words;
    va_start(words, command);
    for (const char *word; (word = va_arg(words, const char *));)
        LW_PUSH(arena, *command, word);
    va_end(words);
}

/* The child is told even if loopwright is killed outright. Outside the terminal's foreground group, it may
 * still write there. */
static void detach(G_GNUC_UNUSED void *data)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGTTOU, SIG_IGN);
}

/* `log` is the file for both of its outputs, or -1 for it to share our streams. */
static int run(const lw_workshop *workshop, const char *folder, const lw_strings *command, int log,
               GError **error)
{
    lw_strings words = {0};
    LW_EACH(word, *command)
        LW_PUSH(workshop->arena, words, *word);
    LW_PUSH(workshop->arena, words, NULL);
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | (log < 0 ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
    GPid child = 0;
    int status = 0;
    fflush(NULL);
    if (!interruption && !g_spawn_async_with_fds(folder, (char **)words.items, NULL, flags, detach, NULL,
                                                 &child, -1, log, log, error))
        return -1;
    if (child) {
        running = child;
        if (interruption)
            pass_on(interruption);
        waitpid(child, &status, 0);
        running = 0;
    }
    if (!interruption && WIFEXITED(status))
        return WEXITSTATUS(status);
    if (interruption)
        lw_fail(error, "interrupted; nothing was stored");
    else
        lw_fail(error, "%s was ended by a signal: %s", words.items[0], g_strsignal(WTERMSIG(status)));
    return -1;
}

int lw_run_aloud(const lw_workshop *workshop, const char *folder, const lw_strings *command, GError **error)
{
    return run(workshop, folder, command, -1, error);
}

const char *lw_run_quietly(const lw_workshop *workshop, const char *folder, const lw_strings *command,
                           GError **error)
{
    const char *path = lw_workshop_path(workshop, "log");
    int log = g_open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (log < 0) {
        lw_fail(error, "cannot write %s: %s", path, g_strerror(errno));
        return NULL;
    }
    int status = run(workshop, folder, command, log, error);
    g_close(log, NULL);
    char *printed = NULL;
    size_t size = 0;
    if (status < 0 || !g_file_get_contents(path, &printed, &size, error))
        return NULL;
    lw_arena_adopt(workshop->arena, printed, g_free);
    if (status == 0)
        return printed;
    lw_fail(error, "%s failed:\n%s", command->items[0],
            g_strchomp(printed + (size > SHOWN_BYTES ? size - SHOWN_BYTES : 0)));
    return NULL;
}
