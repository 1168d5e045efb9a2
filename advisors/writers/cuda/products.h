/* A kernel with a matrix product. The launcher has the runtime make the sums, and the kernel looks each one
 * up in place of its loop over k. src/runtime/lw_product.cuh shows the text. */
#ifndef LW_ADVISORS_WRITERS_CUDA_PRODUCTS_H
#define LW_ADVISORS_WRITERS_CUDA_PRODUCTS_H

#include "advisors/writers/cuda/kernel.h"

/* Prints the statement if it is the loop over k. */
bool lw_cu_print_product(lw_cu_kernel *kernel, const lw_stmt *stmt);
/* The launcher's lines: those that follow the arrays' descriptions, and those just before the launch. */
void lw_cu_describe_product(lw_cu_kernel *kernel);
void lw_cu_start_product(const lw_cu_kernel *kernel, const char *where);

#endif
