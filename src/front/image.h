/* One translation unit before linking: every node in a table, so that a pointer can travel as an index.
 * A node's id is its place in its table, from 1, until the linker renumbers it. */
#ifndef LW_FRONT_IMAGE_H
#define LW_FRONT_IMAGE_H

#include "ir/ir.h"

/* Each entry starts with its IR node, so that a pointer to one is a pointer to the other. `linked` is the
 * node that stands for it in the program. */

typedef struct {
    lw_file file;
    uint32_t id;
    const lw_file *linked;
} lw_file_entry;

typedef struct {
    lw_type type;
    uint32_t id;
} lw_type_entry;

typedef struct {
    lw_record record;
    uint32_t id;
    int64_t size;       /* does not travel */
    const char *layout; /* equal for records that are defined alike */
    const lw_record *linked;
} lw_record_entry;

typedef struct {
    lw_var var;
    bool is_defined;
    lw_var *linked;
} lw_var_entry;

typedef struct {
    lw_function function;
    bool yields; /* weak or inline: another definition may stand beside it */
    /* Of a static function in a header: equal in the units where it means the same. Null if it has or uses
     * static data. */
    const char *fingerprint;
    int uses_as_value;
    lw_function *linked;
} lw_function_entry;

typedef struct {
    LW_VEC(lw_file_entry *) files; /* the unit's own is first */
    LW_VEC(lw_type_entry *) types;
    LW_VEC(lw_record_entry *) records;
    LW_VEC(lw_var_entry *) vars;
    LW_VEC(lw_function_entry *) functions;
    LW_VEC(lw_expr *) exprs;
    LW_VEC(lw_stmt *) stmts;
    LW_VEC(lw_diagnostic) errors;
    lw_unit *unit; /* does not travel */
} lw_image;

/* The serial form is private to one build of loopwright. */
GBytes *lw_image_write(lw_image *image);
/* Null if the bytes end early. File texts point into `serial`; a MEMBER holds its field's index in `integer`.
 */
lw_image *lw_image_read(lw_arena *arena, GBytes *serial);

#endif
