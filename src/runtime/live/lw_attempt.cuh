/* The first lines of an attempt: the kernel's file without its launchers. */
#ifndef LW_ATTEMPT_CUH
#define LW_ATTEMPT_CUH

#ifdef __CUDACC_RTC__
/* The runtime's headers have host code too. NVRTC takes that for device code, which nothing calls. */
#define LW_GRAPHS_CUH
#define LW_LAUNCH(...) ((void)0)
#define LW_ATTEMPT_STARTS(function)
/* Likewise their kernels, which would otherwise be compiled anew each time. lw_draft.cuh undoes this. */
#undef __global__
#undef __launch_bounds__
#define __global__ __device__
#define __launch_bounds__(...)
#else
#define LW_ATTEMPT_STARTS(function)                                                                          \
    extern "C" __attribute__((visibility("default"))) void lw_start_attempt(const lw_kernel_launch *launch)  \
    {                                                                                                        \
        lw_start_as(function, *launch);                                                                      \
    }
#endif

#include "lw_kernel.cuh"

template <class A, class B> struct lw_are_one_type {
    enum { value = false };
};
template <class A> struct lw_are_one_type<A, A> {
    enum { value = true };
};

#ifdef __CUDACC_RTC__
#undef LW_START_KERNEL
#define LW_START_KERNEL(...) ((void)0)
#else
template <class... Parameters> void lw_start_as(void (*kernel)(Parameters...), lw_kernel_launch launch)
{
    launch.kernel = (void (*)(void))kernel;
    lw_launch_of<Parameters...>::start(&launch);
}
#endif

#endif
