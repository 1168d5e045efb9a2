#include "profiles/journal.h"

#include "profiles/database.h"

lw_entry lw_copy_entry(lw_arena *arena, const lw_entry *entry)
{
    return (lw_entry){.subject = lw_strdup(arena, entry->subject),
                      .where = {lw_strdup(arena, entry->where.file), lw_strdup(arena, entry->where.function),
                                entry->where.line, lw_strdup(arena, entry->where.marks)},
                      .name = lw_strdup(arena, entry->name),
                      .value = lw_strdup(arena, entry->value),
                      .seal = lw_strdup(arena, entry->seal)};
}

lw_step lw_copy_step(lw_arena *arena, const lw_step *step)
{
    lw_step copy = {.id = lw_strdup(arena, step->id),
                    .title = lw_strdup(arena, step->title),
                    .is_undone = step->is_undone};
    LW_EACH(entry, step->entries)
        LW_PUSH(arena, copy.entries, lw_copy_entry(arena, entry));
    return copy;
}

lw_steps lw_steps_after(lw_arena *arena, const lw_steps *steps, const lw_move *move)
{
    lw_steps after = {0};
    bool is_known = false;
    LW_EACH(each, *steps) {
        lw_step step = *each;
        if (g_str_equal(step.id, move->step.id)) {
            step.is_undone = move->kind == LW_MOVE_UNDO;
            is_known = true;
        }
        if (!step.is_undone || move->kind != LW_MOVE_ADD)
            LW_PUSH(arena, after, step);
    }
    if (!is_known && move->kind != LW_MOVE_UNDO)
        LW_PUSH(arena, after, (lw_step){move->step.id, move->step.title, false, move->step.entries});
    return after;
}

/* ---- Loading ---- */

bool lw_load_anchors(lw_store *store, lw_strings *anchors, GError **error)
{
    lw_begin_reading(store);
    sqlite3_stmt *row = lw_query(store, "SELECT anchor FROM programs ORDER BY number DESC", "");
    while (lw_next_row(store, row))
        LW_PUSH(store->arena, *anchors, lw_column_text(store, row, 0));
    return lw_end_transaction(store, error);
}

static lw_entry entry_in(lw_store *store, sqlite3_stmt *row)
{
    return (lw_entry){.subject = lw_column_text(store, row, 0),
                      .where = {lw_column_text(store, row, 1), lw_column_text(store, row, 2),
                                sqlite3_column_int64(row, 3), lw_column_text(store, row, 4)},
                      .name = lw_column_text(store, row, 5),
                      .value = lw_column_text(store, row, 6),
                      .seal = lw_column_text(store, row, 7)};
}

bool lw_load_steps(lw_store *store, const char *anchor, lw_steps *steps, GError **error)
{
    lw_begin_reading(store);
    sqlite3_stmt *row =
        lw_query(store,
                 "SELECT subject, file, function, line, marks, name, value, seal, id, title, is_undone "
                 "FROM programs JOIN steps ON program = programs.number JOIN decisions ON step = id "
                 "WHERE anchor = ? ORDER BY steps.number, decisions.rowid",
                 "t", anchor);
    while (lw_next_row(store, row)) {
        const char *id = lw_column_text(store, row, 8);
        if (!steps->count || !g_str_equal(steps->items[steps->count - 1].id, id))
            LW_PUSH(store->arena, *steps,
                    (lw_step){.id = id,
                              .title = lw_column_text(store, row, 9),
                              .is_undone = sqlite3_column_int(row, 10)});
        LW_PUSH(store->arena, steps->items[steps->count - 1].entries, entry_in(store, row));
    }
    return lw_end_transaction(store, error);
}

/* ---- Saving ---- */

static void drop_undone(lw_store *store, gint64 program)
{
    lw_finish(
        store,
        lw_query(store,
                 "DELETE FROM decisions WHERE step IN (SELECT id FROM steps WHERE program = ? AND is_undone)",
                 "i", program));
    lw_finish(store, lw_query(store, "DELETE FROM steps WHERE program = ? AND is_undone", "i", program));
}

static void insert(lw_store *store, gint64 program, const lw_step *step)
{
    lw_finish(store, lw_query(store, "INSERT INTO steps (id, program, title) VALUES (?, ?, ?)", "tit",
                              step->id, program, step->title));
    LW_EACH(entry, step->entries)
        lw_finish(store,
                  lw_query(store, "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", "ttttitttt",
                           step->id, entry->subject, entry->where.file, entry->where.function,
                           entry->where.line, entry->where.marks, entry->name, entry->value, entry->seal));
}

static void save_move(lw_store *store, gint64 program, const lw_move *move)
{
    bool is_known =
        lw_finish(store, lw_query(store, "UPDATE steps SET is_undone = ? WHERE id = ? RETURNING 1", "it",
                                  (gint64)(move->kind == LW_MOVE_UNDO), move->step.id));
    if (move->kind == LW_MOVE_ADD)
        drop_undone(store, program);
    /* Another process may have dropped the step that this one redoes. */
    if (!is_known && move->kind != LW_MOVE_UNDO)
        insert(store, program, &move->step);
}

bool lw_save_moves(lw_store *store, const char *anchor, const char *former, const lw_moves *moves,
                   GError **error)
{
    lw_begin_writing(store);
    if (former)
        lw_finish(store, lw_query(store, "UPDATE OR IGNORE programs SET anchor = ? WHERE anchor = ?", "tt",
                                  anchor, former));
    lw_finish(store, lw_query(store, "INSERT OR IGNORE INTO programs (anchor) VALUES (?)", "t", anchor));
    gint64 program =
        lw_finish(store, lw_query(store, "SELECT number FROM programs WHERE anchor = ?", "t", anchor));
    LW_EACH(move, *moves)
        save_move(store, program, move);
    return lw_end_transaction(store, error);
}
