#version 460
/* Vulkan asks no more of doubles than of floats, so the runtime tries a device's before it relies on them. */
#extension GL_GOOGLE_include_directive : require
#include "lw.glsl"

struct trial {
    double a, b, results[4];
};
LW_POINTER(trial_ptr, trial v, 8);

layout(push_constant, scalar) uniform lw_arguments {
    trial_ptr trials;
};

void main()
{
    trial_ptr own = trials + gl_GlobalInvocationID.x;
    double a = own.v.a, b = own.v.b;
    own.v.results = double[4](a + b, a * b, a / b, sqrt(a));
}
