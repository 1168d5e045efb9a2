/* Why each line of a .cu file is there. Its parts are printed out of order and then put together, so a cause
 * travels in the text itself, as a mark at the start of a line that holds until the next mark. No line of C++
 * can start with the mark's first byte. */
#include "advisors/writers/cuda/printer.h"

#include <stdlib.h>
#include <string.h>

enum { MARK_START = '\001', MARK_END = '\002' };

const char *lw_cu_mark_for(lw_cu_source *source, lw_line_cause cause)
{
    if (!source->marks)
        return "";
    /* Kernels share a function only if its text comes out the same for each, marks and all. */
    g_autofree char *key = g_strdup_printf("%p %p %u %s %s", source->callee ? NULL : (const void *)cause.loop,
                                           (const void *)cause.file, cause.line, cause.lesson, cause.why);
    source = source->launchers ? source->launchers : source;
    char *mark = g_hash_table_lookup(source->marks, key);
    if (!mark) {
        lw_line_cause *kept = LW_NEW(source->arena, lw_line_cause);
        *kept = cause;
        kept->why = lw_strdup(source->arena, cause.why);
        mark = lw_format(source->arena, "%c%zu%c", MARK_START, source->causes.count, MARK_END);
        LW_PUSH(source->arena, source->causes, kept);
        g_hash_table_insert(source->marks, lw_strdup(source->arena, key), mark);
    }
    return mark;
}

const char *lw_cu_mark(const lw_cu_printer *printer, const char *lesson, const char *format, ...)
{
    if (!printer->source->marks)
        return "";
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *why = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return lw_cu_mark_for(printer->source, (lw_line_cause){lesson, why, printer->source->loop,
                                                           printer->at.file, printer->at.line});
}

const char *lw_cu_unmarked(const char *line)
{
    while (*line == MARK_START)
        line = strchr(line, MARK_END) + 1;
    return line;
}

lw_port_file lw_cu_traced_file(const lw_cu_source *source, const char *path, const char *marked)
{
    lw_arena *arena = source->arena;
    char *text = lw_alloc(arena, strlen(marked) + 1);
    lw_port_file file = {.path = path, .text = text, .is_kernel_source = true};
    const lw_line_cause *cause = NULL;
    while (*marked) {
        for (; *marked == MARK_START; marked = strchr(marked, MARK_END) + 1)
            cause = source->causes.items[strtoul(marked + 1, NULL, 10)];
        size_t length = strcspn(marked, "\n"), taken = length + (marked[length] == '\n');
        LW_PUSH(arena, file.lines, (lw_port_line){text + file.size, length, 0, length ? cause : NULL});
        memcpy(text + file.size, marked, taken);
        file.size += taken;
        marked += taken;
    }
    return file;
}
