/* A CUDA port's kernels, as they stand in the text of its files, which the user may have edited. */
#ifndef LW_UI_LIVE_KERNELS_H
#define LW_UI_LIVE_KERNELS_H

#include "base/arena.h"

/* Bytes of the file, `end` excluded. */
typedef struct {
    size_t start, end;
} lw_stretch;

typedef struct {
    const char *name, *scope; /* "step_20", "from_heat" */
    const char *site;         /* "heat.c:20" */
    const char *file;         /* "kernels/heat.cu" */
    const char *file_text;
    const char *parameters;
    lw_stretch draft;     /* what the user edits: the kernel with its comment, or an edit that was kept */
    lw_stretch whole;     /* that, with the marks around a kept edit */
    lw_stretch geometry;  /* in its launch */
    const char *obstacle; /* why it cannot be held; or null */
    const char *block_obstacle; /* why its block cannot be changed; or null */
    const char *caveat;         /* when the port does the loop in another way; or null */
} lw_live_kernel;
typedef LW_VEC(lw_live_kernel) lw_live_kernels;

/* Fails unless the folder has a CUDA port for one GPU, with a kernel. */
bool lw_find_kernels(lw_arena *arena, const char *folder, lw_live_kernels *kernels, GError **error);
/* By its name, FILE:LINE or LINE. Fails if it cannot be held. */
const lw_live_kernel *lw_choose_kernel(lw_arena *arena, const lw_live_kernels *kernels, const char *word,
                                       GError **error);

const char *lw_kernel_draft(lw_arena *arena, const lw_live_kernel *kernel);
/* A file that has the draft and what it may use, and that gives `draft_path` in messages about it. */
const char *lw_attempt_source(lw_arena *arena, const lw_live_kernel *kernel, const char *draft,
                              const char *draft_path);
/* The kernel's file with the draft in it, and with that block unless it is all zeros. */
const char *lw_file_with_edit(lw_arena *arena, const lw_live_kernel *kernel, const char *draft,
                              const unsigned block[3]);

/* A name that the draft defines, or no longer does, and that the file uses after it; or null. */
const char *lw_leaking_name(lw_arena *arena, const lw_live_kernel *kernel, const char *draft);
/* The most threads that the draft lets a block have, or 0 if it does not say. */
unsigned lw_most_threads_in(lw_arena *arena, const lw_live_kernel *kernel, const char *draft);
/* What the kernel multiplies a row's number by in the array's subscripts: a number, or the name of a
 * parameter. Null if there is nothing of the kind. */
const char *lw_row_length_in(lw_arena *arena, const lw_live_kernel *kernel, const char *array);
/* The place of the parameter of that name, or -1. */
int lw_parameter_named(const lw_live_kernel *kernel, const char *name, bool *is_int);

#endif
