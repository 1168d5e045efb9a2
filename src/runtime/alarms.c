/* A kernel may meet what only the original loop can deal with, and raises an alarm. Its stores are then taken
 * back. Bytes that the host also has need nothing for that; the others are copied within the device first. */
#include "device.h"
#include "run.h"
#include "transfers.h"

#include <string.h>

enum { MOST_ALARMS = 3 };      /* in a row, after which a loop stays on the host */
enum { GAP_LIMIT = 32 << 10 }; /* copying this much for nothing is cheaper than another copy */

lw_cell *lw_alarm(lw_run *run, bool needs_backup)
{
    if (run->history->alarms >= MOST_ALARMS)
        lw_fail(run, LW_GUARD, "the kernel does not keep raising alarms");
    run->has_alarm = true;
    run->needs_backup |= needs_backup;
    return lw_result_bytes(run, "the alarm", &run->alarm, (lw_element){LW_SIGNED, sizeof(int), 0});
}

/* Of two names for one array, the one that is only written overwrites what the other reads. */
static bool has_twins(const lw_run *run)
{
    for (size_t k = 0; k < run->guards.count; k++) {
        const lw_guard *guard = &run->guards.items[k];
        if (guard->same_is_safe && guard->first->base == guard->second->base)
            return true;
    }
    return false;
}

/* Whatever lies between two pieces goes back to its state before the kernels too, which does no harm. */
static void add_piece(lw_run *run, const lw_allocation *allocation, lw_interval range)
{
    char *device = lw_mirror_of(allocation, range.low);
    lw_backup_piece *last =
        run->backup_pieces.count ? &run->backup_pieces.items[run->backup_pieces.count - 1] : NULL;
    if (last && last->chunk && last->chunk == allocation->mirror.chunk &&
        device >= last->device + last->size && device - (last->device + last->size) <= GAP_LIMIT)
        last->size = (size_t)(device - last->device) + lw_length(range);
    else
        LW_APPEND(run->backup_pieces, (lw_backup_piece){device, lw_length(range), allocation->mirror.chunk});
}

bool lw_give_backup(lw_run *run)
{
    run->backup_pieces.count = 0;
    if (!run->has_alarm || !(run->needs_backup || has_twins(run)))
        return true;
    for (size_t k = 0; k < run->arrays.count; k++) {
        const lw_data *data = run->arrays.items[k];
        for (size_t s = 0; lw_is_written_there(data) && s < lw_span_count(data); s++) {
            lw_span span = lw_span_of(data, s);
            for (lw_interval part; lw_next_inside(&span.allocation->dirty, &span.range, &part);)
                add_piece(run, span.allocation, part);
        }
    }
    size_t size = 0;
    for (size_t k = 0; k < run->backup_pieces.count; k++)
        size += run->backup_pieces.items[k].size;
    return !size || lw_take_block(&run->backup, size, 0);
}

static void copy_pieces(const lw_run *run, bool restores)
{
    char *kept = run->backup.address;
    for (size_t k = 0; k < run->backup_pieces.count; k++) {
        const lw_backup_piece *piece = &run->backup_pieces.items[k];
        lw_device_copy(restores ? piece->device : kept, restores ? kept : piece->device, piece->size);
        kept += piece->size;
    }
}

void lw_make_backup(const lw_run *run)
{
    copy_pieces(run, false);
}

static const char *text_of(int alarm)
{
    if (alarm & LW_ALARM_CUT_SHORT)
        return "no thread's loops are longer than this device can run";
    if (alarm & LW_ALARM_EXIT)
        return "no iteration stops the program";
    if (alarm & LW_ALARM_UNSET)
        return "each iteration sets its temporaries before it reads them";
    return alarm & LW_ALARM_STRAY ? "each iteration keeps to its own slice"
                                  : "no value that is compared is a NaN";
}

bool lw_takes_back(lw_run *run)
{
    for (size_t k = 0; k < run->cells.count && !run->alarm; k++)
        if (run->cells.items[k]->host == &run->alarm)
            memcpy(&run->alarm, lw_value_of(run->cells.items[k]), sizeof run->alarm);
    run->history->alarms = run->alarm ? run->history->alarms + 1 : 0;
    if (!run->alarm)
        return false;
    copy_pieces(run, true);
    run->reaches_further |= (run->alarm & LW_ALARM_EXIT) != 0;
    lw_fail(run, LW_GUARD, text_of(run->alarm));
    return true;
}
