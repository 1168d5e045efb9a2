#include "session/registers.h"

#include "base/error.h"

#include <string.h>

bool lw_writes_cuda(const lw_session *session)
{
    return session->target == lw_find_target("cuda", NULL);
}

bool lw_compile_kernels(const lw_session *session, const lw_plan *plan, const char *architecture,
                        lw_store *store, const lw_workshop *workshop, GError **error)
{
    if (!lw_writes_cuda(session))
        return lw_fail(error, "nvcc compiles only the kernels of --target cuda, and the target is %s",
                       session->target->name);
    const lw_port *port = lw_session_port(session, plan, error);
    const char *folder = lw_workshop_path(workshop, "port");
    if (!port || !lw_save_port(port, folder, error))
        return false;
    LW_EACH(file, port->files)
        if (file->is_kernel_source &&
            !lw_compile_for_resources(store, workshop, folder, file->path, file->text, architecture, error))
            return false;
    return true;
}

/* The name of the kernel of `loop` whose definition starts on this line, or null. */
static const char *kernel_on(lw_arena *arena, const lw_port_line *line, const lw_loop *loop)
{
    static const char start[] = "__global__ void ";
    if (!line->cause || line->cause->loop != loop || strncmp(line->text, start, strlen(start)) != 0)
        return NULL;
    const char *name = line->text + strlen(start);
    return lw_format(arena, "%.*s", (int)strcspn(name, "("), name);
}

bool lw_resources_of(lw_arena *arena, const lw_session *session, const lw_plan *plan, const lw_loop *loop,
                     const char *store, lw_resources_list *list, GError **error)
{
    if (!store || !lw_store_exists(store))
        return true;
    lw_store *opened = lw_read_store(arena, store, error);
    const lw_port *port = opened ? lw_session_port(session, plan, error) : NULL;
    if (!port)
        return false;
    LW_EACH(file, port->files)
        LW_EACH(line, file->lines) {
            const char *name = file->is_kernel_source ? kernel_on(arena, line, loop) : NULL;
            lw_resources found = {0};
            if (name && !lw_load_resources(opened, file->text, name, &found, error))
                return false;
            if (name)
                LW_PUSH(arena, *list, found);
        }
    return true;
}
