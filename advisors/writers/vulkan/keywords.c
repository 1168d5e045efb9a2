/* The names that a shader cannot give to the user's variables, members and functions. */
#include "advisors/writers/vulkan/glsl.h"

#include <string.h>

static const char keywords[] =
    " active asm atomic_uint attribute bool buffer cast centroid class coherent common demote devicecoherent"
    " discard external false filter fixed flat half highp in inline inout input interface invariant layout"
    " lowp main mediump namespace noinline nonprivate noperspective out output packed partition patch precise"
    " precision public queuefamilycoherent readonly resource restrict sample shadercallcoherent shared smooth"
    " subgroupcoherent subroutine superp template terminateInvocation this true uint ulong uniform using"
    " varying workgroupcoherent writeonly VULKAN ";

/* A variable would hide the function, and a function would overload it. */
static const char functions[] =
    " abs acos acosh all any asin asinh atan atanh barrier bitCount ceil clamp cos cosh cross degrees"
    " determinant distance dot equal exp exp2 faceforward findLSB findMSB floor fma fract frexp fwidth"
    " greaterThan greaterThanEqual inverse inversesqrt isinf isnan ldexp length lessThan lessThanEqual log"
    " log2 matrixCompMult max min mix mod modf noise1 noise2 noise3 noise4 normalize not notEqual"
    " outerProduct pow radians reflect refract round roundEven sign sin sinh smoothstep sqrt step tan tanh"
    " transpose trunc ";

/* Families of types and functions, and the types that this writer declares. */
static const char families[] =
    "^(([bdfhiu]|[fiu]\\d+)?(vec|mat)\\d(x\\d)?|(u?int|float)\\d+_t|struct_.*|.*_ptr|"
    "(f16|[iu](64)?)?(sampler|image|texture|subpassInput)([A-Z\\d].*)?|GL_.*|gl_.*|"
    "(atomic|bitfield|memoryBarrier|subgroup|texel|(un)?pack)[A-Z\\d].*|.*BitsTo.*)$";

bool lw_gl_is_reserved(const char *name)
{
    static GRegex *family;
    if (g_once_init_enter(&family))
        g_once_init_leave(&family, g_regex_new(families, G_REGEX_RAW, 0, NULL));
    g_autofree char *word = g_strdup_printf(" %s ", name);
    return strstr(keywords, word) || strstr(functions, word) || g_regex_match(family, name, 0, NULL);
}
