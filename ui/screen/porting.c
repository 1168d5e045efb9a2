#include "ui/screen/porting.h"

#include "session/tuning.h"
#include "ui/report/report.h"
#include "ui/views/outcome.h"

#include <string.h>

static char *program_name(const lw_screen *screen, const char *ending)
{
    g_autofree char *name =
        g_path_get_basename(screen->snapshot->program ? screen->snapshot->program : "program");
    return g_strdup_printf("%.*s-%s", (int)strcspn(name, "."), name, ending);
}

/* Each target has a folder of its own. */
static char *name_of_folder(const lw_screen *screen)
{
    return g_strconcat("folder-", screen->snapshot->target, NULL);
}

static bool save(lw_engine *engine, lw_change *change, GError **error)
{
    const lw_port *port = lw_engine_port(engine, error);
    if (!port || !lw_save_port(lw_with_variants(change->arena, engine->session, lw_engine_plan(engine), port,
                                                LW_FEW_VARIANTS),
                               change->value, error))
        return false;
    if (change->name) {
        lw_page *page = lw_change_page(change, change->name);
        lw_describe_port(page, lw_engine_plan(engine), port, change->value);
        lw_let_wrap(page);
        change->message =
            lw_format(change->arena, "The port is in %s. Your own files are unchanged.", change->value);
    }
    return true;
}

static void note_saved(lw_screen *screen, const lw_change *change)
{
    g_autofree char *name = name_of_folder(screen);
    lw_set_text(&screen->folder, change->value);
    lw_remember(screen, name, change->value);
    screen->reached.has_written = true;
    if (!change->name && screen->sequel)
        screen->sequel(screen);
}

static void port_into(lw_screen *screen, const char *folder)
{
    if (*folder)
        lw_start_change(screen, (lw_change){.activity = "Writing the port",
                                            .make = save,
                                            .then = note_saved,
                                            .name = screen->sequel ? NULL : "Port",
                                            .value = folder,
                                            .failure_title = "Not done"});
    else
        lw_tell(screen, LW_STYLE_CAUTION, "Nothing was written: the port needs a folder.");
}

static void ask_for_folder(lw_screen *screen)
{
    g_autofree char *usual = program_name(screen, screen->snapshot->target);
    const char *earlier = lw_last_folder(screen);
    lw_ask(screen,
           (lw_question){.label = "Write the port into: ",
                         .answer = port_into,
                         .hint = "The folder gets a copy of your program. Your own files stay as they are."},
           earlier ? earlier : usual);
}

const char *lw_last_folder(const lw_screen *screen)
{
    g_autofree char *name = name_of_folder(screen);
    return lw_recall(screen, name);
}

void lw_start_porting(lw_screen *screen)
{
    screen->sequel = NULL;
    ask_for_folder(screen);
}

void lw_with_port(lw_screen *screen, void (*sequel)(lw_screen *screen))
{
    screen->sequel = sequel;
    if (screen->snapshot->applied_port) {
        lw_set_text(&screen->folder, screen->snapshot->applied_port);
        sequel(screen);
    } else if (screen->folder && g_strcmp0(screen->folder, lw_last_folder(screen)) == 0)
        port_into(screen, screen->folder);
    else
        ask_for_folder(screen);
}

/* ---- The report ---- */

static bool report(lw_engine *engine, lw_change *change, GError **error)
{
    lw_report_request request = {.session = engine->session,
                                 .plan = lw_engine_plan(engine),
                                 .store = engine->request.store,
                                 .tier = change->tier};
    change->message = lw_format(change->arena, "The report is in %s.", change->value);
    return lw_check_report_name(change->value, error) && lw_write_report(&request, change->value, error);
}

static void note_reported(lw_screen *screen, G_GNUC_UNUSED const lw_change *change)
{
    screen->reached.has_reported = true;
}

static void report_into(lw_screen *screen, const char *path)
{
    lw_remember(screen, "report", path);
    lw_start_change(
        screen,
        (lw_change){.activity = "Writing the report", .make = report, .then = note_reported, .value = path});
}

void lw_start_reporting(lw_screen *screen)
{
    g_autofree char *usual = program_name(screen, "report.html");
    const char *earlier = lw_recall(screen, "report");
    lw_ask_for_file(
        screen,
        (lw_question){.label = "Write the report to: ",
                      .answer = report_into,
                      .hint = "A name that ends in .html gives a web page, and one in .md gives Markdown."},
        earlier && *earlier ? earlier : usual);
}
