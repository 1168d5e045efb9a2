/* Instructions as the engine keeps them, once they have been checked. */
#ifndef LW_ARRAYS_TASKS_H
#define LW_ARRAYS_TASKS_H

#include "arrays/include/loopwright/bytecode.h"
#include "base/arena.h"

/* ---- operations.c ---- */

/* out, index, extent: whether any index is out of range. One comes before each gather and scatter. */
#define LW_BC_CHECK_INDEX LW_BC_OP_COUNT
/* A scatter in which the greatest value wins. */
#define LW_BC_SCATTER_MAX ((lw_bc_op)(LW_BC_OP_COUNT + 1))
/* out, x, y, z: x + y * z, element by element. */
#define LW_BC_ADD_PRODUCT ((lw_bc_op)(LW_BC_OP_COUNT + 2))
const char *lw_bc_task_name(lw_bc_op op); /* lw_bc_op_name, which these have too */

typedef enum {
    LW_BC_ELEMENTWISE,
    LW_BC_REDUCTION,
    LW_BC_SCAN,
    LW_BC_INDEXED,
    LW_BC_PRODUCT,
    LW_BC_OWNERSHIP,
} lw_bc_family;

lw_bc_family lw_bc_family_of(lw_bc_op op);
int lw_bc_operand_count(lw_bc_op op);
bool lw_bc_takes_type(lw_bc_op op, lw_bc_type type);
bool lw_bc_scatters(lw_bc_op op);
bool lw_bc_finds_place(lw_bc_op op); /* of an extreme */

size_t lw_bc_size_of(lw_bc_type type);
bool lw_bc_is_real(lw_bc_type type);
bool lw_bc_is_signed(lw_bc_type type); /* of integers */

/* A number of any type lies at the start of a word, as a kernel takes it. */
typedef union {
    int64_t integer;
    double real;
    float single;
    void *address;
} lw_bc_word;

/* A constant's value, converted to `type`. */
lw_bc_word lw_bc_word_of(const lw_bc_operand *constant, lw_bc_type type);
/* The constant for the number at `place`. */
lw_bc_operand lw_bc_constant_at(const void *place, lw_bc_type type);

/* Sets lw_bc_last_error, and returns false. */
bool lw_bc_fail(const char *id, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* ---- tasks.c ---- */

/* A matrix product has one axis more than its output. */
enum { LW_BC_MAX_AXES = LW_BC_MAX_RANK + 1 };

typedef struct {
    lw_bc_base *base; /* null for a constant */
    lw_bc_word value; /* the constant, or the view's offset */
    int64_t strides[LW_BC_MAX_AXES];
} lw_bc_slot;

/* All its operands go over the same axes, none of which has extent 1. A broadcast operand, or a reduction's
 * output, has stride 0 along some; so may that of an addition in stages.c, which then adds to it in turn. The
 * array of a gather or scatter has one more axis, at `rank`, along which the index moves it; the last operand
 * is then that axis's extent. */
typedef struct {
    lw_bc_op op;
    lw_bc_type type;
    int rank, count;
    unsigned active; /* the axes along which it reduces, scans or scatters */
    double elements;
    int64_t shape[LW_BC_MAX_AXES];
    lw_bc_slot slots[LW_BC_MAX_OPERANDS];
} lw_bc_task;

/* Checks an instruction that computes. A task with no elements has nothing to do. */
bool lw_bc_make_task(const lw_bc_engine *engine, const lw_bc_instruction *instruction, lw_bc_task *task);
bool lw_bc_check_base(const lw_bc_engine *engine, const lw_bc_base *base);
/* The operand that an index moves; -1 if there is none. */
int lw_bc_indexed_slot(lw_bc_op op);
/* That in which an operand is used. */
lw_bc_type lw_bc_type_of_input(lw_bc_op op, lw_bc_type type, int slot);

/* ---- views.c ---- */

/* The elements that an operand reaches, without the axes along which it stands still. The longest stride
 * comes first, so a view and its transpose are one array. */
typedef struct {
    int rank;
    int64_t offset, shape[LW_BC_MAX_RANK], strides[LW_BC_MAX_RANK];
} lw_bc_array;

/* `axes` gets the task's axis for each of the array's. */
void lw_bc_array_of(const lw_bc_task *task, int slot, lw_bc_array *array, uint8_t axes[LW_BC_MAX_RANK]);
bool lw_bc_same_array(const lw_bc_array *a, const lw_bc_array *b);
bool lw_bc_may_overlap(const lw_bc_array *a, const lw_bc_array *b);
bool lw_bc_may_repeat(const lw_bc_array *array); /* whether two of its elements may be one */
int64_t lw_bc_count_elements(const lw_bc_array *array);

#endif
