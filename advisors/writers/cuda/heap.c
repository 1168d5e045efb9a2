/* A thread's part of a slab stands in for the memory that each of its iterations allocates and frees. A call
 * in the loop's own body gets a block to itself. If any other allocates, all go to the slots of
 * lw_blocks.cuh. */
#include "advisors/writers/cuda/kernel.h"

static bool can_allocate(const lw_cu_kernel *kernel)
{
    return kernel->loop->blocks.count && kernel->plan->mapping != LW_MAPPING_TEAMS &&
           !kernel->printer->source->language;
}

static const char *slot_bytes(lw_cu_kernel *kernel)
{
    lw_cu_printer *host = kernel->launcher->printer;
    const lw_block_requests *blocks = &kernel->loop->blocks;
    lw_strings sizes = {0};
    LW_EACH(block, *blocks) {
        const lw_block_request *first = blocks->items;
        while (!lw_same_expr(first->size, block->size))
            first++;
        if (first == block)
            LW_PUSH(host->arena, sizes, lw_cu_evaluate(kernel->launcher, "block_bytes", block->size));
    }
    return lw_format(host->arena, "lw_slot_bytes(%s)", lw_join(host->arena, &sizes, ", "));
}

void lw_cu_prepare_heap(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    if (!can_allocate(kernel) || !kernel->loop->pools_blocks)
        return;
    const char *size = slot_bytes(kernel);
    const char *slots = lw_cu_part_of_slab(
        kernel, lw_pointer_to(printer->arena, &lw_type_char), "block",
        lw_format(printer->arena, "lw_private_bytes(run, %zu * %s", kernel->loop->blocks.count, size));
    const lw_var *heap = kernel->context.heap = lw_cu_add_helper(printer, "lw_blocks", "heap");
    const char *mark = lw_cu_mark(printer, LW_REASON_ALLOCATES,
                                  "Each thread has memory set aside, which stands in for malloc's.");
    lw_cu_prologue_line(printer, lw_format(printer->arena, "%slw_blocks %s = {%s, %s, 0};", mark, heap->name,
                                           slots, lw_cu_add_parameter(kernel, "long", "slot_bytes", size)));
}

lw_cu_code lw_cu_pooled_call(lw_cu_printer *printer, const lw_expr *call)
{
    static const char *const allocators[] = {"malloc", "calloc", NULL};
    const lw_library_function *library = lw_library_function_of(lw_direct_callee(call));
    bool frees = library && g_str_equal(library->name, "free");
    if (!library || !printer->context || !printer->context->heap ||
        (!frees && !g_strv_contains(allocators, library->name)))
        return (lw_cu_code){0};
    lw_strings arguments = {0};
    for (size_t i = 1; i < call->operands.count; i++)
        LW_PUSH(printer->arena, arguments, lw_cu_expr(printer, lw_operand(call, i), LW_CU_ASSIGNMENT));
    return (lw_cu_code){lw_format(printer->arena, "%s.%s(%s)", lw_cu_helper(printer, printer->context->heap),
                                  frees ? "give_back" : "take", lw_join(printer->arena, &arguments, ", ")),
                        LW_CU_POSTFIX};
}

lw_cu_code lw_cu_own_block_call(lw_cu_kernel *kernel, const lw_expr *call)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_library_function *library = lw_library_function_of(lw_direct_callee(call));
    if (!library || !can_allocate(kernel) || kernel->loop->pools_blocks || lw_has_assignment(call))
        return (lw_cu_code){0};
    if (g_str_equal(library->name, "free"))
        return (lw_cu_code){"(void)0 /* the thread keeps its block */", LW_CU_PREFIX};
    LW_EACH(block, kernel->loop->blocks) {
        if (block->call != call)
            continue;
        const char *size = lw_cu_evaluate(kernel->launcher, "block_bytes", block->size);
        const char *part = lw_cu_part_of_slab(kernel, call->type, "block",
                                              lw_format(printer->arena, "lw_private_bytes(run, %s", size));
        if (g_str_equal(library->name, "calloc"))
            part = lw_format(printer->arena, "memset(%s, 0, %s)", part,
                             lw_cu_add_parameter(kernel, "long", "block_bytes", size));
        return (lw_cu_code){lw_format(printer->arena, "(void *)%s", part), LW_CU_PREFIX};
    }
    return (lw_cu_code){0};
}
