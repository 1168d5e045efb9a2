/* What the C library's headers define, and NVRTC does not. */
#ifndef LW_LIBC_CUH
#define LW_LIBC_CUH

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, intptr_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t, uintptr_t;

/* Only for the host's part of a header. */
int memcmp(const void *a, const void *b, size_t size);

#define __builtin_offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#define offsetof(type, member) __builtin_offsetof(type, member)
#define __builtin_huge_val() __longlong_as_double(0x7FF0000000000000)
#define __builtin_huge_valf() __int_as_float(0x7F800000)
#define __builtin_nan(payload) __longlong_as_double(0x7FF8000000000000)
#define __builtin_nanf(payload) __int_as_float(0x7FC00000)
#define INFINITY __builtin_huge_valf()
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define NAN __builtin_nanf("")
#define M_E 2.7182818284590452354
#define M_PI 3.14159265358979323846
#define M_SQRT2 1.41421356237309504880

#endif
