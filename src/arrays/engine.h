/* What the parts of an engine share. A batch goes from record.c through batch.c to run.c, which asks recipe.c
 * for its kernels. docs/bytecode.md has the whole way. */
#ifndef LW_ARRAYS_ENGINE_H
#define LW_ARRAYS_ENGINE_H

#include "arrays/batch.h"
#include "arrays/kernels.h"

struct lw_bc_base {
    lw_bc_engine *engine;
    lw_bc_type type;
    int64_t count;
    size_t bytes;
    void *memory[2]; /* by side; null until it is needed */
    bool is_valid[2];
    bool is_freed, is_discarded, is_lost;
    bool is_waiting; /* it counts among the engine's */
    bool is_stage;   /* it is there to part two kernels, so it is no temporary */
    bool is_check;   /* it is the output of an LW_BC_CHECK_INDEX */
    size_t pending;  /* its uses in tasks that have not run */
    size_t place;    /* for whoever is going through those tasks */
    GList link;      /* among the engine's */
};

/* ---- recipe.c, recipes.c ---- */

/* Where a kernel's variable gets its value in each run of a batch. */
typedef enum {
    LW_BC_FROM_ARRAY,    /* its first element's address */
    LW_BC_FROM_STRIDE,   /* of an array, along its axis `part` */
    LW_BC_FROM_EXTENT,   /* by its number */
    LW_BC_FROM_CONSTANT, /* the operand `part` of a task */
    LW_BC_FROM_CELL,  /* the address, so many bytes into the cells, that carries a total to a later kernel */
    LW_BC_FROM_START, /* `value`, at which such a total starts */
} lw_bc_source_kind;

typedef struct {
    lw_bc_source_kind kind;
    int number, part;
    lw_bc_word value;
    bool is_read, is_written; /* an array, by this kernel */
    const char *name;         /* in the kernel */
} lw_bc_source;

typedef struct {
    lw_bc_kernel *kernel;
    LW_VEC(lw_bc_source) sources; /* one for each of its variables */
    lw_bc_numbers tasks;
    lw_bc_numbers last_uses; /* the bases that no later step needs */
    size_t rival;            /* see lw_fused */
    const char *why_apart;

    double work;    /* of its last run: the elements of all its tasks together */
    uint64_t runs;  /* in a row with that much work */
    double seconds; /* of the last of those that was timed */
} lw_bc_step;

/* How to run the batches that have one outline. */
typedef struct {
    lw_arena *arena;
    LW_VEC(lw_bc_step) steps;
    int cell_bytes;
} lw_bc_recipe;

/* Lowers, fuses, plans, writes and compiles. The recipe has only its arena so far. */
bool lw_bc_make_recipe(lw_bc_engine *engine, const lw_bc_outline *outline, lw_bc_recipe *recipe);
/* The same, unless a cache has it. */
const lw_bc_recipe *lw_bc_recipe_for(lw_bc_engine *engine, const lw_bc_outline *outline);
GHashTable *lw_bc_new_recipes(void);

/* ---- The engine ---- */

typedef struct {
    GHashTable *spares; /* from each size to a GPtrArray of blocks */
    size_t spare_bytes, used_bytes, most_used_bytes;
} lw_bc_pool;

struct lw_bc_engine {
    lw_arena *arena;
    const lw_bc_device *device; /* null on the CPU engine */
    double least_for_device;    /* the elements of a task that is worth starting there */
    bool only_checks;
    GQueue bases;
    lw_bc_pool pools[2];
    lw_bc_task *pending;
    size_t pending_count;
    size_t waiting_bases, waiting_bytes; /* that are freed, and keep their memory for those tasks */

    lw_bc_batch *batch;         /* the last that ran */
    const lw_bc_recipe *recipe; /* its own; null if there is none */
    bool was_cached;

    GByteArray *key;
    GHashTable *recipes;
    lw_bc_library library;
    GPtrArray *meeting_places; /* on the device, for lw_partials */
    lw_bc_counters counters;
    double compiling_seconds;
    gint64 started; /* by g_get_real_time */
};

/* ---- memory.c ---- */

/* lw_bc_share, for a base that nothing pending uses. */
void *lw_bc_place(lw_bc_base *base, lw_bc_side side, lw_bc_access access);
void lw_bc_drop_memory(lw_bc_base *base);
bool lw_bc_check_values(const lw_bc_base *base); /* fails if they are lost */
/* Destroys a freed base, or forgets a discarded one's values, unless a pending task uses it. */
void lw_bc_settle(lw_bc_base *base);
void lw_bc_open_pools(lw_bc_engine *engine);
void lw_bc_close_pools(lw_bc_engine *engine);

/* ---- record.c, stages.c ---- */

enum { LW_BC_MOST_STAGES = 6 };
void lw_bc_append(lw_bc_engine *engine, const lw_bc_task *task); /* to the pending ones, which have room */
/* Of a task whose inputs do not clash with its output. False if it is to be appended as it is. */
bool lw_bc_append_stages(lw_bc_engine *engine, const lw_bc_task *task);

/* ---- run.c, launch.c ---- */

bool lw_bc_run_pending(lw_bc_engine *engine, size_t count); /* the first so many tasks */
/* The step has the work of this run. Its time arrives by the next lw_bc_wait. */
bool lw_bc_launch(lw_bc_engine *engine, lw_bc_step *step, const lw_bc_word *values);

/* ---- text.c ---- */

/* A number as the text form has it. */
void lw_bc_append_number(GString *out, const void *place, lw_bc_type type);

#endif
