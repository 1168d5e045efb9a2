#include "session/tuning.h"

#include "advisors/estimates.h"
#include "advisors/writers/cuda/cuda.h"
#include "advisors/writers/cuda/tuning.h"
#include "advisors/writers/sources.h"
#include "base/error.h"
#include "session/rulings.h"

/* ---- A port's variants ---- */

static const struct {
    size_t in_all, for_each_loop;
    size_t work; /* variants, times the loops of the program */
} allowances[] = {[LW_FEW_VARIANTS] = {16, 8, 1000}, [LW_MANY_VARIANTS] = {96, 20, 20000}};

static int by_kernel_time(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const lw_estimate *const *a = first, *const *b = second;
    return ((*a)->kernel_seconds < (*b)->kernel_seconds) - ((*a)->kernel_seconds > (*b)->kernel_seconds);
}

const lw_port *lw_with_variants(lw_arena *arena, const lw_session *session, const lw_plan *plan,
                                const lw_port *port, lw_variety variety)
{
    if (session->target != &lw_cuda_target || !plan->regions.count)
        return port;
    const lw_ledger *ledger =
        lw_open_ledger(session, session->request->store, LW_NEW(session->arena, lw_backlog));
    LW_VEC(const lw_estimate *) regions = {0};
    double total = 0;
    LW_EACH(estimate, lw_outlook_of(plan)->ranking) {
        LW_PUSH(arena, regions, *estimate);
        total += (*estimate)->kernel_seconds;
    }
    g_qsort_with_data((void *)regions.items, (int)regions.count, sizeof(const lw_estimate *), by_kernel_time,
                      NULL);

    g_autoptr(GString) out = g_string_new(NULL);
    lw_add_variants_row(out, "program", ledger->anchor, NULL);
    size_t room =
        MIN(allowances[variety].in_all, allowances[variety].work / lw_all_loops(plan->loops)->count);
    LW_EACH(estimate, regions) {
        const lw_loop *loop = (*estimate)->loop;
        lw_whereabouts where = lw_whereabouts_of(ledger->finder, loop);
        lw_add_variants_row(out, "loop", loop->id, lw_site_of(arena, loop), where.file, where.function,
                            lw_format(arena, "%" G_GINT64_FORMAT, where.line), where.marks, NULL);
        bool is_slight = variety == LW_FEW_VARIANTS && (*estimate)->kernel_seconds < total / 20;
        size_t most = is_slight ? 0 : MIN(room, allowances[variety].for_each_loop);
        room -= lw_cu_add_variants(out, plan, port, loop, most);
    }

    lw_port *whole = LW_NEW(arena, lw_port);
    whole->notes = port->notes;
    LW_EACH(file, port->files)
        LW_PUSH(arena, whole->files, *file);
    lw_add_port_file(arena, whole, "check/variants", lw_strdup(arena, out->str));
    return whole;
}

/* ---- The winners ---- */

static bool add_entries(lw_arena *arena, const lw_winner *winner, lw_entries *entries, GError **error)
{
    const char *subject = lw_arena_adopt(arena, g_uuid_string_random(), g_free);
    g_auto(GStrv) words = g_strsplit(winner->settings, " ", 0);
    for (char **word = words; *word; word++) {
        lw_entry entry = {.subject = subject,
                          .where = {winner->file, winner->function, winner->line, winner->marks},
                          .seal = ""};
        if (!lw_read_decision(arena, *word, &entry))
            return lw_fail(error,
                           "`%s` at %s is nothing that tuning chooses, so no decision was made; tune again",
                           *word, winner->site);
        LW_PUSH(arena, *entries, entry);
    }
    return true;
}

bool lw_keep_winners(lw_arena *arena, const char *store, lw_tuning *tuning, GError **error)
{
    if (!tuning->winners.count || tuning->is_kept)
        return true;
    g_autofree char *program = g_canonicalize_filename(tuning->anchor, lw_store_home(arena, store));
    if (!g_file_test(program, G_FILE_TEST_EXISTS))
        return lw_fail(error,
                       "the trials are stored, but the best cannot be kept, since there is no %s; import the "
                       "file in the folder where `loopwright port` was run, with the same --store",
                       program);
    lw_move move = {LW_MOVE_ADD, {.id = tuning->id, .title = "tune"}};
    LW_EACH(winner, tuning->winners)
        if (!add_entries(arena, winner, &move.step.entries, error))
            return false;
    lw_store *opened = lw_open_store(arena, store, error);
    return opened &&
           lw_save_moves(opened, tuning->anchor, NULL, &(lw_moves){.items = &move, .count = 1}, error) &&
           lw_mark_tuning_kept(opened, tuning, error);
}
