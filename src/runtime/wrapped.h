/* The two sides of `ld --wrap`: the program's calls of NAME arrive at __wrap_NAME, and __real_NAME is libc's.
 */
#ifndef LW_WRAPPED_H
#define LW_WRAPPED_H

#include <stdio.h>
#include <sys/types.h>

#define LW_WRAPPED(result, name, ...)                                                                        \
    result lw_libc_##name(__VA_ARGS__) __asm__("__real_" #name);                                             \
    result lw_wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name)

LW_WRAPPED(void *, malloc, size_t size);
LW_WRAPPED(void *, calloc, size_t count, size_t size);
LW_WRAPPED(void *, realloc, void *block, size_t size);
LW_WRAPPED(void *, reallocarray, void *block, size_t count, size_t size);
LW_WRAPPED(void, free, void *block);
LW_WRAPPED(int, posix_memalign, void **block, size_t alignment, size_t size);
LW_WRAPPED(void *, aligned_alloc, size_t alignment, size_t size);
LW_WRAPPED(void *, memalign, size_t alignment, size_t size);
LW_WRAPPED(void *, valloc, size_t size);
LW_WRAPPED(char *, strdup, const char *text);
LW_WRAPPED(char *, strndup, const char *text, size_t most);
LW_WRAPPED(ssize_t, getdelim, char **line, size_t *size, int delimiter, FILE *stream);
/* What glibc's headers turn getline into when they optimise. */
ssize_t lw_wrapped_inline_getdelim(char **line, size_t *size, int delimiter,
                                   FILE *stream) __asm__("__wrap___getdelim");

#endif
