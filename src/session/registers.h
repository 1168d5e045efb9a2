/* The registers of a plan's kernels, by the compiler's account. */
#ifndef LW_SESSION_REGISTERS_H
#define LW_SESSION_REGISTERS_H

#include "profiles/resources.h"
#include "session/session.h"

/* Whether the target's kernels are those that nvcc compiles. */
bool lw_writes_cuda(const lw_session *session);

/* Compiles the plan's kernels in the workshop, and stores what each needs. */
bool lw_compile_kernels(const lw_session *session, const lw_plan *plan, const char *architecture,
                        lw_store *store, const lw_workshop *workshop, GError **error);

/* What is stored of each kernel of the region `loop`, in their order, as the plan would now write them. */
typedef LW_VEC(lw_resources) lw_resources_list;
bool lw_resources_of(lw_arena *arena, const lw_session *session, const lw_plan *plan, const lw_loop *loop,
                     const char *store, lw_resources_list *list, GError **error);

#endif
