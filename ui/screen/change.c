#include "ui/screen/change.h"

#include "ui/text.h"

typedef struct {
    lw_change change;
    const char *selected, *source_hash; /* as the user saw them */
    const char *subject, *unsaved;
    lw_snapshot *snapshot;
} errand;

lw_page *lw_change_page(lw_change *change, const char *title)
{
    change->notice_title = title;
    change->notice = change->notice ? change->notice : lw_new_sheet();
    return &change->notice->page;
}

static void make(lw_engine *engine, lw_task *task)
{
    errand *own = task->data;
    lw_change *change = &own->change;
    bool is_current = g_strcmp0(own->source_hash, engine->source_hash) == 0;
    change->loop = own->selected && is_current ? lw_find_loop(engine->session, own->selected, NULL) : NULL;
    if (change->needs_loop && !change->loop) {
        lw_fail(&task->error, "the files changed meanwhile, so select the loop again.");
        return;
    }
    if (!change->make(engine, change, &task->error) || !change->alters_plan)
        return;
    own->subject = change->subject ? lw_copy_or_null(task->arena, change->subject->id) : NULL;
    own->unsaved = lw_copy_or_null(task->arena, lw_unsaved_reason(engine->session->choices));
    own->snapshot = lw_publish(engine);
}

static void show_failure(lw_screen *screen, lw_change *change, const GError *error)
{
    if (!change->failure_title) {
        lw_free_sheet(change->notice);
        lw_tell(screen, LW_STYLE_CAUTION, "Not done: %s", error->message);
        return;
    }
    lw_sheet *sheet = lw_new_sheet();
    lw_page_say(&sheet->page, LW_STYLE_BAD, "%s", error->message);
    if (change->notice) {
        lw_page_append(&sheet->page, &change->notice->page);
        lw_arena_adopt(sheet->page.arena, change->notice, (GDestroyNotify)lw_free_sheet);
    }
    lw_open_notice(screen, change->failure_title, sheet);
}

static void conclude(lw_screen *screen, lw_task *task)
{
    errand *own = task->data;
    lw_change *change = &own->change;
    screen->changes_under_way--;
    if (task->error && !screen->snapshot) {
        screen->failure = g_steal_pointer(&task->error);
        screen->is_done = true;
        return;
    }
    if (task->error) {
        show_failure(screen, change, task->error);
        return;
    }
    if (own->snapshot) {
        lw_adopt_snapshot(screen, own->snapshot);
        lw_select_id(screen, own->subject);
    }
    if (change->notice)
        lw_open_notice(screen, change->notice_title, change->notice);
    if (change->message)
        lw_tell(screen, LW_STYLE_PLAIN, "%s", change->message);
    if (change->then)
        change->then(screen, change);
    if (own->unsaved)
        lw_tell(screen, LW_STYLE_BAD, "%s Not saved: %s", screen->message ? screen->message : "",
                own->unsaved);
}

void lw_start_change(lw_screen *screen, lw_change change)
{
    lw_task *task = lw_new_task(
        (lw_task){
            .activity = change.activity, .is_change = !change.is_dispensable, .work = make, .done = conclude},
        sizeof(errand));
    const lw_row *row = lw_selected_row(&screen->loops);
    change.arena = task->arena;
    change.tier = screen->tier;
    change.name = lw_copy_or_null(task->arena, change.name);
    change.value = lw_copy_or_null(task->arena, change.value);
    errand *own = task->data;
    own->change = change;
    if (row) {
        own->selected = lw_strdup(task->arena, row->id);
        own->source_hash = lw_strdup(task->arena, screen->snapshot->source_hash);
    }
    screen->changes_under_way++;
    lw_give_task(screen->worker, task);
}
