/* What the parts of the writer of directives share. A construct is one region as directives see it; its facts
 * are found first, and are spelt in a dialect last. docs/directives.md has the rules. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_OFFLOAD_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_OFFLOAD_H

#include "advisors/writers/directives/extents.h"
#include "advisors/writers/sources.h"

typedef enum { LW_OPENACC, LW_OPENMP, LW_HOST_THREADS } lw_dialect;

/* ---- sections.c ---- */

typedef enum {
    LW_NO_SECTION,
    LW_WHOLE_VARIABLE,
    LW_WHOLE_COUNTED,  /* an allocation whose size the text gives */
    LW_WHOLE_MEASURED, /* one whose size the C library gives */
    LW_EXACT,          /* what a loop touches */
} lw_section_kind;

typedef struct {
    lw_section_kind kind;
    const lw_expr *pointer;
    const char *name;       /* the pointer's text, or the variable's */
    lw_sum first, count;    /* in what the pointer points to; not set for a measured one */
    const char *count_text; /* COUNTED: the count in the user's own terms; may be null */
    bool may_be_null;       /* COUNTED */
    bool is_located;        /* MEASURED: the pointer lies somewhere inside it */
    lw_sums positives;      /* EXACT: unless these are all positive, the loop touches none of it */
    bool is_rounded;        /* EXACT: it is wider than the bytes that are touched */
} lw_section;

/* Each is of the kind LW_NO_SECTION if it cannot be written just before `at`, or before the loop. */
lw_section lw_whole_section(lw_arena *arena, const lw_plan *plan, const lw_expr *pointer, const lw_stmt *at);
lw_section lw_measured_section(lw_arena *arena, const lw_plan *plan, const lw_expr *pointer,
                               const lw_stmt *at);
lw_section lw_located_section(lw_arena *arena, const lw_plan *plan, const lw_expr *pointer,
                              const lw_stmt *at); /* in blocks.c */
lw_section lw_exact_section(lw_arena *arena, const lw_loop *loop, const lw_array *array);

/* A high bound without its tests that inner loops run, which join `positives`. */
const lw_expr *lw_strip_emptiness(lw_arena *arena, const lw_expr *high, lw_sum low, lw_sums *positives);

/* Whether a clause can name the pointer: a variable, an array, or a member of a struct or of what a variable
 * points to. */
bool lw_can_name_pointer(const lw_expr *pointer);
bool lw_is_member_pointer(const lw_expr *pointer);
bool lw_needs_alias(const lw_section *section);                          /* see lw_through_alias */
const char *lw_section_text(lw_arena *arena, const lw_section *section); /* "a[0:n]" */
/* The C condition that they do not overlap. */
const char *lw_apart_text(lw_arena *arena, const lw_section *a, const lw_section *b);

/* ---- constructs.c, nests.c, scalars.c and routines.c ---- */

typedef struct {
    const lw_array *array;
    lw_section whole, exact; /* at least one is there if a clause names it */
    bool is_table;           /* it holds a pointer that the loop follows */
    bool is_private;
    bool has_cell;  /* the host reads and writes an element that the loop reduces into */
    bool is_sliced; /* it is private, and each part gets a slice of an array of ours */
    bool is_deep;   /* lw_deep_copy.h moves it */
    bool is_row;    /* and it lies behind a table that does too, so no clause names it */
    bool is_block;  /* each such row is a whole block of malloc's */
} lw_datum;

typedef LW_VEC(const lw_scalar *) lw_scalars;

/* One of the loops that get a directive. */
typedef struct {
    const lw_loop *loop;
    lw_strings privates, reductions, last_privates; /* the second as "+:sum" */
    lw_scalars cells;                               /* elements that are reduced in a variable of ours */
} lw_shared_loop;

typedef struct {
    lw_arena *arena;
    const lw_plan *plan;
    lw_dialect dialect;
    const lw_region *region;
    const char *refusal; /* the first thing that was found to stand in the way */

    lw_guards guards;      /* the region's, but for those that are proven here */
    bool has_two_versions; /* if a guard fails a copy of the loop runs, since an if clause would not be
                              faithful */

    size_t depth;  /* of the loops that are collapsed; 0 if one thread runs it */
    lw_loops nest; /* those loops, and then any that they pass on their way outwards; in the port's order */
    bool is_reordered; /* which is not the user's */
    const struct lw_shape
        *shape; /* null unless the nest is laid out again; `nest` then has a loop of each axis */
    lw_shared_loop outer;
    LW_VEC(lw_shared_loop) lanes; /* the loops that a team shares out */
    lw_stmts atomics;
    lw_vars results; /* scalars that must come back */

    bool is_recounted;      /* its header gives way to one that counts the trips */
    bool has_parts;         /* and those are dealt out by a loop of ours; see parts.h */
    lw_scalars picks;       /* whose values come from one iteration, which the host must find */
    lw_stmts unreached;     /* branches that the guards rule out, and that the device could not run */
    const lw_expr *counter; /* the iteration's number, as the body can say it; may be null */
    lw_scalars inductions;  /* that the body computes from it */
    lw_scalars finals;      /* inductions that are set after the loop */
    lw_vars last_values;    /* that the last iteration hands out */
    lw_vars cleared; /* the arrays in which each iteration clears its element at last; see clearing.c */

    LW_VEC(const lw_array *) deep;
    LW_VEC(lw_datum) data;
    lw_vars shared; /* the globals that its functions use */
} lw_construct;
typedef LW_VEC(lw_construct *) lw_constructs;

/* Never null; see its `refusal`. Other loops make deep copies of the objects in `deep`, which may be null. */
lw_construct *lw_new_construct(lw_arena *arena, const lw_plan *plan, lw_dialect dialect,
                               const lw_region *region, GHashTable *deep);
/* Keeps the first reason, and returns false. */
bool lw_refuse(lw_construct *construct, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool lw_read_nest(lw_construct *construct);
/* What a for's first clause sets the index to, if that is all that it does; else null. */
const lw_expr *lw_first_value(const lw_stmt *init, const lw_var *index);
/* The `i--` of a test such as `i-- > 0`, where i is the loop's index; else null. */
const lw_expr *lw_step_in_test(const lw_loop *loop);
/* Refuses a loop that is not canonical, or whose first value or bound changes within `around`. */
bool lw_check_form(lw_construct *construct, const lw_loop *loop, const lw_loop *around);
bool lw_read_scalars(lw_construct *construct, lw_shared_loop *level);
void lw_find_unreached_branches(lw_construct *construct);
bool lw_read_routines(lw_construct *construct);
const lw_datum *lw_datum_of(const lw_construct *construct, const lw_array *array);
/* The statement within `root` that is just this expression; null if there is none. */
const lw_stmt *lw_statement_of(const lw_stmt *root, const lw_expr *expr);
/* Whether an expression reads an element, or anything behind a pointer. */
bool lw_loads_memory(const lw_expr *expr);
/* Whether it reads a variable that the loop assigns or declares. */
bool lw_changes_within(const lw_expr *expr, const lw_loop *loop);
bool lw_is_filled(const lw_datum *datum); /* all of its exact section is written, and none read before */
bool lw_touches_all(lw_arena *arena, const lw_datum *datum); /* its exact section is the whole */
bool lw_stays_unchanged(const lw_construct *construct, const lw_array *array); /* from its first run on */
bool lw_has_ragged_lanes(const lw_construct *construct); /* the data give the lengths of its teams' loops */
/* Whether two data cannot share a byte. */
bool lw_are_apart(const lw_construct *construct, const lw_datum *a, const lw_datum *b);
/* Whether each starts an allocation, so that the two are the same or apart. */
bool lw_both_start(const lw_construct *construct, const lw_datum *a, const lw_datum *b);
/* The section to name where a data region may hold the datum; null if none would do. */
const lw_section *lw_section_when_held(const lw_construct *construct, const lw_datum *datum);

/* ---- pragmas.c ---- */

/* The objects that a data region around some code may hold, and those of them that it surely does. */
typedef struct {
    GHashTable *maybe, *surely;
    bool may_be_small; /* a region around it may have failed its size test, and hold nothing */
} lw_held;
bool lw_is_surely_held(const lw_held *held, const lw_datum *datum); /* in conditions.c */

typedef struct {
    lw_arena *arena;
    const lw_plan *plan;
    lw_dialect dialect;
    lw_sources *sources;
    lw_port *port;
    lw_constructs constructs;
    GHashTable *construct_at; /* from a region's statement */
    GHashTable *declared;  /* the objects that are on the device for good, since functions there use them */
    GHashTable *written;   /* the objects that kernels write */
    GHashTable *held;      /* from a construct to its lw_held */
    GHashTable *marked;    /* the text that is in place, since a header's code comes once for each unit */
    GHashTable *measuring; /* the units that call malloc_usable_size */
    GHashTable *launching; /* the statements and the functions that may reach a construct */
    GHashTable *sharing_files;              /* those that use LW_SHARE */
    GHashTable *testing_files, *flag_files; /* those that make size tests, and that use their flag */
    GHashTable *deep_files, *index_files;   /* those that use lw_deep_copy.h, and lw_indices.h */
    GHashTable *block_files;                /* and lw_blocks.h */
    GHashTable *located;                    /* the objects that a section may have to look up there */
    LW_VEC(struct lw_deep_group *) groups;
    int wrappings;             /* so far; each is within any earlier one that it touches */
    LW_VEC(lw_range) indented; /* once for each level */
} lw_offload;

/* Lines of text, each with the decision behind it. */
typedef struct {
    const char *text;
    const lw_line_cause *cause;
    bool is_copied; /* from the user's text, so its braces do not bear on the indentation */
} lw_pragma_line;
typedef LW_VEC(lw_pragma_line) lw_pragma_lines;

const lw_line_cause *lw_cause_at(lw_arena *arena, const char *lesson, const char *why, const lw_loop *loop,
                                 lw_range at);
void lw_add_line(lw_arena *arena, lw_pragma_lines *lines, const lw_line_cause *cause, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* The cause's own sentence, as a comment. */
void lw_add_comment(lw_arena *arena, lw_pragma_lines *lines, const lw_line_cause *cause);

void lw_append_lines(lw_arena *arena, lw_pragma_lines *lines, const lw_pragma_lines *more);

const char *lw_indentation_step(lw_arena *arena, const lw_function *function); /* one level of its own */
bool lw_can_surround(const lw_stmt *stmt);
/* Whether two statements stand in one file, under the same branches of the preprocessor. */
bool lw_is_plain_text_between(const lw_stmt *first, const lw_stmt *last);
void lw_put_lines_at(lw_offload *offload, const lw_file *file, uint32_t offset, int order,
                     const lw_pragma_lines *lines);
/* After the comment with which the file starts. */
void lw_put_lines_on_top(lw_offload *offload, const lw_file *file, const lw_pragma_lines *lines);
/* `last` is `first`, or a later statement of the same block. Braces go around it all if `is_braced`, and what
 * stands within braces is indented. Outer text must be put in before inner. */
void lw_surround(lw_offload *offload, const lw_stmt *first, const lw_stmt *last,
                 const lw_pragma_lines *before, const lw_pragma_lines *after, bool is_braced);
/* Whether statements can be put beside this one only within new braces. */
bool lw_stands_alone(const lw_stmt *stmt);
/* Turns off the directives that the files already have. Fails if a macro makes one. */
bool lw_silence_directives(lw_offload *offload, GError **error);

/* ---- rewrites.c ---- */

/* The bytes of `for (...)` or `while (...)`; 0 unless that is written out on one line. */
uint32_t lw_header_length(const lw_loop *loop);
bool lw_can_copy_loop(const lw_loop *loop);
/* Whether lines can go at the start and at the end of its body, where the expression can then be written. */
bool lw_can_edit_body(const lw_loop *loop, const lw_expr *expr);
/* The variable of ours that keeps a value from before the loop, hands one out, or stands in for a cell. */
const char *lw_first_name(lw_arena *arena, const lw_var *var);
const char *lw_last_name(lw_arena *arena, const lw_var *var);
const char *lw_cell_name(const lw_construct *construct, const lw_shared_loop *level, size_t index);

/* Declares `name` with a type that the expression `model` has. */
const char *lw_declare_like(lw_arena *arena, const lw_type *type, const char *model, const char *name);

/* Each adds to the lines around the loop, and returns whether it has declared anything. */
bool lw_keep_first_values(const lw_construct *construct, lw_pragma_lines *before);
bool lw_open_temporaries(const lw_construct *construct, const lw_shared_loop *level, lw_pragma_lines *before);
void lw_close_temporaries(const lw_construct *construct, const lw_shared_loop *level, lw_pragma_lines *after);
void lw_set_final_values(const lw_construct *construct, lw_pragma_lines *after);
void lw_copy_loop(const lw_offload *offload, const lw_loop *loop, const lw_line_cause *cause,
                  lw_pragma_lines *lines);
/* The changes within the loop. */
void lw_rewrite_loop(lw_offload *offload, const lw_construct *construct);
const lw_line_cause *lw_loop_cause(const lw_construct *construct, const char *lesson, const char *why);

/* ---- spelling.c ---- */

typedef enum { LW_COPY_IN, LW_COPY_OUT, LW_COPY_BOTH, LW_CREATE, LW_PRESENT, LW_DIRECTION_COUNT } lw_copying;

typedef struct {
    lw_strings sections[LW_DIRECTION_COUNT];
} lw_data_clauses;

/* An OpenACC launch. The counts are C text, or null to leave them to the compiler. */
typedef struct {
    bool has_workers;
    const char *gangs, *workers;
    const char *why; /* sentences, each after a space */
} lw_geometry;

/* Each gives a whole directive, with continuation lines if it is long. Conditions may be null. */
const char *lw_data_directive(const lw_offload *offload, const lw_data_clauses *clauses,
                              const char *condition);
const char *lw_update_directive(const lw_offload *offload, bool to_host, const lw_strings *sections,
                                const char *condition);
const char *lw_loop_directive(const lw_construct *construct, const lw_geometry *geometry,
                              const lw_data_clauses *clauses, const char *condition);
const char *lw_lane_directive(const lw_construct *construct, const lw_shared_loop *level,
                              const char *condition);

const char *lw_folded(lw_arena *arena, const char *condition); /* a line for each test, if it is long */

bool lw_has_word(const lw_strings *words, const char *word);
/* Appends the word unless it is there. */
void lw_add_once(lw_arena *arena, lw_strings *words, const char *word);

/* ---- The steps, in order ---- */

void lw_write_routines(lw_offload *offload);
void lw_write_data_regions(lw_offload *offload);
void lw_merge_clearings(lw_offload *offload);
void lw_write_construct(lw_offload *offload, const lw_construct *construct);

void lw_declare_sharing(lw_offload *offload);

/* The text of a section that stands before `at`. It notes what the section needs declared. */
const char *lw_use_section(lw_offload *offload, const lw_section *section, const lw_stmt *at);
/* In blocks.c: the same for a located one, whose allocations are noted too. */
void lw_note_blocks(lw_offload *offload, const lw_section *section, const lw_stmt *at);
/* The section, but through a new variable if its pointer is a member, on which compilers differ in updates
 * and data regions, or is located; that one takes in every byte of the block. It is declared in `lines`. */
lw_section lw_through_alias(lw_offload *offload, const lw_section *section, const lw_stmt *at,
                            lw_pragma_lines *lines, const lw_line_cause *cause);

/* Updates in one direction. Those under the same condition share a directive. */
typedef struct {
    const char *condition;
    lw_strings sections, names;
} lw_update_batch;
typedef LW_VEC(lw_update_batch) lw_update_batches;

/* It happens if the section is not empty and `test`, which may be null, holds. */
void lw_add_update(lw_offload *offload, lw_update_batches *batches, const lw_section *section,
                   const lw_stmt *at, const char *test);
void lw_add_update_lines(const lw_offload *offload, const lw_update_batches *batches, bool to_host,
                         lw_pragma_lines *lines, const lw_line_cause *cause);
bool lw_has_any(GHashTable *set, const lw_objects *objects);

#endif
