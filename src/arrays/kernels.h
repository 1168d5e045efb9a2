/* Compiled kernels, the cache that keeps them, and the places where they run. */
#ifndef LW_ARRAYS_KERNELS_H
#define LW_ARRAYS_KERNELS_H

#include "arrays/tasks.h"

/* How a kernel's threads are laid out; each but the first is one of the runtime's geometries. */
typedef enum {
    LW_BC_ON_HOST,
    LW_BC_SINGLE,
    LW_BC_GRID,
    LW_BC_STRIPS,
    LW_BC_DEEP_STRIPS,
    LW_BC_THIN_WARPS,
    LW_BC_TEAMS,
    LW_BC_TEAMS_ABREAST,
} lw_bc_layout;

typedef LW_VEC(int) lw_bc_numbers;

/* In place of a variable's number. */
enum { LW_BC_NO_VARIABLE = -1, LW_BC_PARTIALS = -2 };

typedef struct {
    const char *name; /* from a hash of all that its text depends on */
    const char *text, *why;
    lw_bc_layout layout;
    lw_bc_numbers arguments; /* the variable that each is */
    int trips[3];            /* likewise. With teams, the second is for the loop that they share. */
    int strip_axis, result_count;
    bool takes_points, is_divisible; /* see lw_bare_kernel */

    void *entry, *ending;  /* null until it is loaded; only one on the host with results has the second */
    double launches, work; /* of all its launches: the elements of their tasks */
    double timed_work, seconds; /* of those that were timed */
} lw_bc_kernel;
typedef LW_VEC(lw_bc_kernel *) lw_bc_kernels;

/* A language, and what turns it into code. Each function that fails has set lw_bc_last_error. */
typedef struct {
    const char *(*identity)(void); /* of the processor that the code is for */
    /* `folder` is the cache's. The file at `path` appears whole or not at all. */
    bool (*compile)(const char *kernels, const char *folder, const char *path);
    void *(*load)(const char *path);
    void *(*find)(void *module, const char *name); /* null, with no error, if it has none */
} lw_bc_compiler;

struct lw_geometry;

typedef struct {
    const char *name;
    lw_bc_compiler compiler;
    unsigned most_blocks;      /* of a kernel whose blocks combine their results */
    const char *(*open)(void); /* the device's name; null if there is none */
    void *(*allocate)(size_t size);
    void (*release)(void *block);
    bool (*copy)(void *to, const void *from, size_t size, lw_bc_side to_side);
    unsigned (*most_threads)(const lw_bc_kernel *kernel); /* of a block, for which it has registers */
    /* Unless `seconds` is null, the kernel's time is added to its own and stored there, at the latest by
     * `wait`. */
    bool (*launch)(lw_bc_kernel *kernel, const struct lw_geometry *geometry, void **arguments,
                   double *seconds);
    bool (*wait)(void);
} lw_bc_device;

extern const lw_bc_compiler lw_bc_c_compiler;
extern const lw_bc_device lw_bc_cuda, lw_bc_emulation;

/* ---- library.c ---- */

typedef struct {
    lw_arena *arena;
    const lw_bc_device *device;
    GHashTable *kernels, *modules; /* by their names */
    lw_bc_kernels all;
    const char *folder; /* null until it is needed */
    bool is_temporary;  /* because no cache could be written */
} lw_bc_library;

lw_bc_library lw_bc_new_library(lw_arena *arena, const lw_bc_device *device);
void lw_bc_close_library(const lw_bc_library *library);
const char *lw_bc_build_identity(void);
const char *lw_bc_digest(lw_arena *arena, const char *text); /* short, and fit for a name */
/* Of a kernel or a recipe. `description` must say all that it depends on, but for the machine and the build.
 */
const char *lw_bc_name_record(lw_arena *arena, const lw_bc_library *library, lw_bc_side side,
                              const char *description);
/* Records on the disk. The first gives null if there is none; the second takes the record, and may fail to
 * keep it. */
struct json_t *lw_bc_read_record(lw_bc_library *library, const char *name);
void lw_bc_write_record(const lw_bc_library *library, const char *name, struct json_t *record);
struct json_t *lw_bc_pack_numbers(const lw_bc_numbers *numbers);
lw_bc_numbers lw_bc_unpack_numbers(lw_arena *arena, const struct json_t *list);
/* A loaded kernel, from memory or from the disk; null if there is none. */
lw_bc_kernel *lw_bc_find_kernel(lw_bc_library *library, const char *name);
/* Compiles and loads kernels that live in the library's arena, and keeps them. Adds to `*compilations`. */
bool lw_bc_add_kernels(lw_bc_library *library, const lw_bc_kernels *kernels, uint64_t *compilations);

/* ---- host.c ---- */

/* Runs a compiler, whose command starts with the words of the environment's `variable` or else with
 * `otherwise`, on `source`. "-o path" is added. */
bool lw_bc_run_compiler(const char *variable, const char *otherwise, const char *const *options,
                        const char *source, const char *path);
void *lw_bc_load_library(const char *path);
void lw_bc_run_on_host(const lw_bc_kernel *kernel, const lw_bc_word *arguments, int64_t trips, double work);
double lw_bc_now(void);

/* ---- cuda.c, emulation.c ---- */

/* Needs no GPU. `architecture` is "sm_90" or the like. A null `path` throws the code away. */
bool lw_bc_compile_cuda(const char *kernels, const char *architecture, const char *path);
/* Appends files of the runtime, up to a null, without their lines that include others. */
void lw_bc_append_runtime(GString *out, ...) G_GNUC_NULL_TERMINATED;
/* What a bare kernel uses of the runtime, after lw_launch.h. */
#define LW_BC_KERNEL_HEADERS "lw_combine.cuh", "lw_threads.cuh", "lw_abreast.cuh", "lw_points.cuh"

#endif
