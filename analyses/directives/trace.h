/* The trace: one typical run of the program, worked out from its text. It follows calls and pointers, takes
 * each loop round two or three times and both ways of each branch, and knows of each block of memory what is
 * on the device and which bytes are out of date on either side. */
#ifndef LW_ANALYSES_DIRECTIVES_TRACE_H
#define LW_ANALYSES_DIRECTIVES_TRACE_H

#include "analyses/directives/checker.h"
#include "analyses/directives/samples.h"

typedef enum { LW_ON_HOST, LW_ON_DEVICE } lw_side_of_copy;

/* Bytes of a block. */
typedef struct {
    bool is_bounded; /* if not, `low` and `high` mean nothing */
    lw_value low, high;
    bool is_reached; /* the first and the last are used */
    bool is_dense;   /* so are all between */
    bool is_sparse;  /* neighbouring elements are not */
    uint64_t fields; /* of an array of structs, a bit for each member that is used; all ones otherwise */
} lw_span;

/* A data clause's hold on some bytes. */
typedef struct {
    const lw_directive *directive;
    const lw_clause *clause; /* null, like the item, if it is implicit */
    const lw_item *item;
    const char *name;
    int64_t element_size;
    const lw_objects *objects;
    lw_span span;
    unsigned motion;
    int regions, entries; /* that hold it; one that is declared for the device has a region for good */
} lw_mapping;

typedef enum {
    LW_OTHER_SIDE_WROTE,
    LW_NEVER_SENT,     /* the mapping allocates only */
    LW_NEVER_FETCHED,  /* the mapping ended with no copy */
    LW_SCALAR_DROPPED, /* the device wrote its own copy of a scalar */
} lw_staleness;

/* Bytes that one side would read wrongly. */
typedef struct {
    lw_span span;
    lw_staleness why;
    lw_range written_at;
    const lw_mapping *mapping;
    bool is_certain;
    lw_side_of_copy written_on;
    int written_when;   /* by the tracer's `moments` */
    bool is_occasional; /* one way through a branch wrote it, so a later branch may go with that one */
    bool is_remnant;    /* of a larger piece, the rest of which was put right */
} lw_stale_piece;
typedef LW_VEC(lw_stale_piece) lw_stale_pieces;

/* A use of some bytes by a directive with `async`, which may not have ended. */
typedef struct {
    lw_side_of_copy side;
    lw_span span;
    bool is_write;
    const char *name;
    const lw_directive *directive;
    uint64_t queues; /* a bit for each whose later work comes after it */
    int begun_when;  /* by the tracer's `moments` */
    bool is_certain;
} lw_pending;
typedef LW_VEC(lw_pending) lw_pendings;

/* Who is using memory. */
typedef struct {
    const lw_directive *directive; /* null for the host's own code */
    uint64_t queue;                /* its bit; 0 if the host waits for it */
} lw_turn;

/* An integer or a pointer at a known offset. */
typedef struct {
    int64_t offset;
    lw_value value;
} lw_cell;

/* All that is known of a block at one moment. States share these, so a change makes a new one. */
typedef struct {
    LW_VEC(lw_cell) cells;
    LW_VEC(const lw_mapping *) mappings;
    lw_stale_pieces stale[2];
    lw_pendings pending;
    uint64_t attached;     /* its pointers that a clause has followed since it last left the device; see
                              lw_fields_of */
    bool may_hold_more[2]; /* of a stale piece, some may be left that is not listed */
    bool is_lost;          /* nothing more can be said of its copies */
    bool just_left;        /* the device had it, and the host has not used it since */
    bool is_overwritten;   /* cells that are not listed are unknown, even in memory from outside */
} lw_contents;

/* A variable, or one allocation. */
struct lw_block {
    uint32_t id;
    const lw_var *var;
    const lw_objects *objects; /* of an allocation: those by which it has been reached; may be null */
    bool has_size;
    lw_value size;
    bool is_outside;   /* it is a caller's that cannot be seen, who may have put it on the device */
    bool is_devices;   /* declared or allocated in a kernel */
    bool holds_mapped; /* a clause has followed a pointer in it */

    lw_contents initial;
};

/* From a block to its contents, where those are not its initial ones. Null where no run gets to. */
typedef GHashTable *lw_state;

typedef struct lw_frame {
    const lw_function *function;
    const struct lw_frame *caller;
    const lw_expr *call;
    GHashTable *jumps; /* from a statement to the state of the jumps that land at or after it */
    GHashTable *continues;
    lw_state returned, switched;
    lw_value result;
    lw_vars locals;
    const lw_stmt *marked; /* the latest statement before which an update could stand */
    int marked_at, entered_at;
} lw_frame;

typedef struct {
    lw_checker *c;
    lw_arena *arena;
    lw_state state;
    lw_frame *frame;
    const lw_function *root;
    bool from_main;
    GHashTable *blocks;   /* of variables */
    GHashTable *directed; /* from a statement to itself if it leads to a directive, and else to null */
    LW_VEC(const lw_objects *) murky; /* what may have gone to the device in ways that were not followed */
    uint32_t unknowns, block_count;
    int steps, depth, moments;
    int forked_at; /* the latest moment at which the way here depended on a test that was not decided */
    const char *gave_up;

    int doubts;              /* while positive, the way here may be one that no run takes */
    const lw_stmt *repeated; /* the innermost loop around that is past its first round; or null */
    bool is_unsure;          /* an if clause may go either way, so what it leaves stale is not certain */
    bool has_guessed_off;    /* the latest if clause failed in the first sample, but may hold */
    int splits;              /* the guards around that are taken both ways */
    bool has_unsure_entry;   /* an enter or exit directive went one way, of two that it might */
    bool is_uncounted;       /* the innermost host loop has no header that gives its trips */
    bool is_exact;           /* a loop around goes round as often as in a run, so none within it does */
    bool is_quiet;           /* expressions are evaluated for their values alone */
    bool is_serial;          /* an if clause has failed */
    bool is_foreign;         /* pointers are the device's, for a library's use */
    bool follows_queues;
    lw_turn turn;
    const lw_directive *kernel; /* that is running on the device */
    GHashTable *kernel_own;     /* blocks of which it has private copies */
    GHashTable *kernel_copied;  /* scalars that it got by value */
} lw_tracer;

/* ---- states.c ---- */

lw_block *lw_new_block(lw_tracer *t);
lw_value lw_home_of(lw_tracer *t, const lw_var *var);
lw_value lw_unknown(lw_tracer *t);
const lw_contents *lw_contents_of(const lw_tracer *t, const lw_block *block);
/* New contents for the block in the present state. Their vectors are shared: build new ones. */
lw_contents *lw_change(lw_tracer *t, const lw_block *block);
lw_value lw_load(lw_tracer *t, lw_value address, const lw_type *type);
void lw_store(lw_tracer *t, lw_value address, const lw_type *type, lw_value value);
/* Forgets the values in a block, or with none in all that may be among the objects. */
void lw_clobber(lw_tracer *t, const lw_block *block, const lw_objects *objects);

GList *lw_blocks_in(lw_state state); /* in the order in which they were made */
lw_state lw_copy_state(lw_state state);
void lw_free_state(lw_state state);
lw_state lw_join_states(lw_tracer *t, lw_state a, lw_state b); /* frees both */
/* The same for the two ways of an `if`, which parted at the moment `since`. */
lw_state lw_join_branches(lw_tracer *t, lw_state a, lw_state b, int since);
/* Gives each integer that is not as it is in `if_so` the value that `test` selects, in both states. */
void lw_select_numbers(lw_tracer *t, const lw_value *test, lw_state if_so);
/* After a jump that a test decides, what was written only occasionally before `moment` may go with it. */
void lw_doubt_occasional(lw_tracer *t, int moment);
/* Gives a new unknown to each integer that is not as it is in `before`. */
void lw_blur_changes(lw_tracer *t, lw_state before);

/* ---- copies.c ---- */

/* A read or a write by the side that is running. */
typedef struct {
    const lw_block *block; /* null if it is not known */
    const lw_objects *objects;
    lw_span span;
    const lw_expr *place;
    lw_range at;
    bool is_write;
    bool may_not_read; /* it is handed to code that cannot be seen, or may read only what it has written */
    int64_t slack[2]; /* the bytes at the span's low and high ends that it may not reach; -1 for any number */
} lw_event;

lw_span lw_span_from(lw_tracer *t, lw_value start, lw_value size);
lw_span lw_anywhere(void);
uint64_t lw_fields_of(const lw_expr *place);
lw_truth lw_spans_meet(const lw_span *a, const lw_span *b);
bool lw_same_span(const lw_span *a, const lw_span *b);
void lw_note_event(lw_tracer *t, const lw_event *event);
void lw_copy_to(lw_tracer *t, const lw_block *block, lw_side_of_copy side, const lw_mapping *section);
void lw_add_stale(lw_tracer *t, const lw_block *block, lw_side_of_copy side, lw_stale_piece piece);
/* Says no more of the block, nor of whatever may be among the objects. */
void lw_lose_track(lw_tracer *t, const lw_block *block, const lw_objects *objects);
bool lw_is_lost(const lw_tracer *t, const lw_block *block, const lw_objects *objects);

/* ---- queues.c ---- */

/* Whether each queue is given as a number, and only directives wait. */
bool lw_queues_are_plain(const lw_checker *c);
/* Does the waiting that the directive asks for, and returns its own turn. */
lw_turn lw_take_turn(lw_tracer *t, const lw_directive *directive);
/* Reports what a use in the present turn could overtake. `access` has the fields up to `name`. */
void lw_note_in_turn(lw_tracer *t, const lw_block *block, lw_pending access, lw_range at);
bool lw_same_pending(const lw_pending *a, const lw_pending *b);
lw_pendings lw_join_pending(lw_arena *arena, const lw_pendings *a, const lw_pendings *b);

/* ---- complaints.c ---- */

void lw_complain_of_stale(lw_tracer *t, const lw_event *read, const lw_stale_piece *piece, bool is_certain);
void lw_complain_of_absence(lw_tracer *t, const lw_event *event);
void lw_complain_of_host_address(lw_tracer *t, const lw_directive *kernel, const lw_expr *pointer);
void lw_complain_of_absent_holder(lw_tracer *t, const lw_directive *kernel, const lw_var *pointer,
                                  const lw_expr *member);
/* If `span`, which is used at `at`, surely runs past the mapping. */
bool lw_complain_if_short(lw_tracer *t, const lw_mapping *mapping, const lw_span *span, lw_range at);
/* A warning, if it may. */
void lw_complain_if_beyond(lw_tracer *t, const lw_mapping *mapping, const lw_event *event);
const char *lw_name_of_event(const lw_tracer *t, const lw_event *event);
/* Of results that a function leaves on the device, when its callers cannot be seen. */
void lw_complain_of_lost_results(lw_tracer *t);
lw_severity lw_severity_here(const lw_tracer *t);

/* ---- remedies.c ---- */

void lw_mark_statement(lw_tracer *t, const lw_stmt *stmt); /* as it is reached */
lw_fix lw_fix_by_update(lw_tracer *t, const lw_event *read, const lw_stale_piece *piece);
lw_fix lw_fix_by_waiting(lw_tracer *t, const lw_pending *work);

/* ---- mappings.c and defaults.c ---- */

/* A clause's item, or an implicit one, as it stands when its directive is reached. */
typedef struct {
    const lw_block *block;
    lw_mapping mapping;
} lw_data_request;
typedef LW_VEC(lw_data_request) lw_data_requests;

/* False if there is nothing to do for it. `clause` may be null. */
bool lw_read_data_item(lw_tracer *t, const lw_directive *directive, const lw_clause *clause,
                       const lw_item *item, lw_data_request *r);
/* Also sets the tracer's `kernel_own` and `kernel_copied`. */
lw_data_requests lw_implicit_requests(lw_tracer *t, const lw_directive *kernel);

/* Runs the directives from `index` on, and then the statement, which may be null. */
void lw_trace_directives(lw_tracer *t, const lw_directive_list *list, size_t index, const lw_stmt *stmt);
void lw_trace_declarations(lw_tracer *t);

/* ---- trace_exprs.c, trace_loops.c and trace_statements.c ---- */

lw_value lw_trace_expr(lw_tracer *t, const lw_expr *expr);
lw_value lw_trace_place(lw_tracer *t, const lw_expr *place);
lw_value lw_peek(lw_tracer *t, const lw_expr *expr); /* with no event */
lw_value lw_peek_place(lw_tracer *t, const lw_expr *place);
lw_value lw_trace_test(lw_tracer *t, const lw_expr *expr);
lw_value lw_size_in_trace(lw_tracer *t, const lw_type *type);
void lw_trace_definition(lw_tracer *t, const lw_var *var, const lw_expr *init);

void lw_trace_loop(lw_tracer *t, const lw_stmt *stmt);
/* Reports a shared-out loop that is given arrays which overlap. */
void lw_check_overlaps(lw_tracer *t, const lw_directive *directive);

void lw_trace_stmt(lw_tracer *t, const lw_stmt *stmt);      /* with its directives; it may be null */
void lw_trace_bare_stmt(lw_tracer *t, const lw_stmt *stmt); /* without them */
lw_value lw_trace_function(lw_tracer *t, const lw_function *function, const lw_expr *call,
                           const lw_value *arguments, size_t count);
/* Whether a directive that the trace must see stands within the statement, or in what it calls. */
bool lw_leads_to_directive(lw_tracer *t, const lw_stmt *stmt);
/* The joined state of the jumps to `target`, which are then forgotten. */
lw_state lw_take_jumps(GHashTable *jumps, const lw_stmt *target);

#endif
