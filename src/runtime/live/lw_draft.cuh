/* Comes just before the draft, whose kernel is the one that NVRTC is to compile; see lw_attempt.cuh. */
#ifdef __CUDACC_RTC__
#undef __global__
#undef __launch_bounds__
#define __global__ __attribute__((global))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#endif
