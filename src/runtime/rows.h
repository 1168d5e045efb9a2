/* The rows that a table of pointers leads to. Walking 100,000 of them takes far longer than a launch, so a
 * set is kept until the host writes its table or frees a row. Rows move as whole allocations. */
#ifndef LW_ROWS_H
#define LW_ROWS_H

#include "allocations.h"
#include "lw_launch.h"

typedef struct {
    uintptr_t base;
    lw_allocation *allocation;
    lw_allocation *table;
    uintptr_t slot;
    long offset; /* of the slot, from its table's base */
} lw_row;

typedef struct {
    lw_allocation *allocation;
    uint64_t host_version;
} lw_walked_table;

/* All that decides what a walk finds, but for the table's bounds. */
typedef struct {
    uint64_t table; /* its base, or the number of its own set */
    long is_nested, slot_offset, slot_stride, class_number, step, low, high;
} lw_row_key;

typedef struct {
    uint64_t number;
    LW_LIST(lw_row) rows; /* without the null and the junk pointers */
    LW_LIST(lw_allocation *) allocations;

    /* For arrays.c: lw_mirror_epoch when these were last done, and the class's `losses` when those were. */
    uint64_t mirrored, translated;
    uint64_t uploaded, dirtied;

    lw_row_key key;
    long table_low, table_high;
    LW_LIST(lw_walked_table) tables;
    uint64_t epoch, last_run;
    bool is_doubtful, can_be_kept;
} lw_row_set;

/* The rows of an array whose table is resolved. The set may cover more slots than the table's bounds, and
 * lasts at least for this run. Null if a pointer cannot be followed. */
lw_row_set *lw_rows_of(const lw_data *data);
/* Whether the row's slot lies within the table's bounds in this run. */
bool lw_row_is_used(const lw_data *data, const lw_row *row);

#endif
