/* Reads and amends SPIR-V. Left alone, a driver may regroup sums, and assume that nothing is a NaN, an
 * infinity or a negative zero. GLSL can forbid that only variable by variable, so it is done here for the
 * whole shader. A fault of some drivers is got round here too. */
#include "context.h"

#include <string.h>

enum { HEADER_WORDS = 5, BOUND_WORD = 3 };

/* The numbers are the specification's. */
enum {
    OP_IMPORT = 11,
    OP_EXTENDED = 12,
    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17,
    OP_TYPE_INT = 21,
    OP_CONSTANT = 43,
    OP_DECORATE = 71,
    OP_SIGNED_CONVERT = 114,
    OP_REAL_CONVERT = 115,
    OP_NEGATE = 127,
    OP_ADD = 129,
    OP_SUBTRACT_INTS = 130,
    OP_SUBTRACT = 131,
    OP_MULTIPLY = 133,
    OP_DIVIDE = 136,
    OP_XOR = 198,
    OP_AND = 199,
    EXTENDED_FMA = 50,
    NO_CONTRACTION = 42,
    KEEP_SUBNORMALS = 4459,
    KEEP_SPECIAL_VALUES = 4461,
    MODE_TO_CAPABILITY = 5,
};

static const unsigned capabilities[LW_FEATURES] = {
    [LW_DOUBLES] = 10,        [LW_INT8] = 39,           [LW_INT16] = 22,        [LW_STORED_INT8] = 4448,
    [LW_STORED_INT16] = 4433, [LW_LONG_ATOMICS] = 12,   [LW_FLOAT_ADDS] = 6033, [LW_DOUBLE_ADDS] = 6034,
    [LW_MEMORY_MODEL] = 5345, [LW_DEVICE_SCOPE] = 5346,
};

static unsigned opcode_of(const unsigned *instruction)
{
    return *instruction & 0xffff;
}

#define LW_EACH_INSTRUCTION(at, code)                                                                        \
    for (const unsigned *at = (code).words + HEADER_WORDS; (at) < (code).words + (code).count;               \
         (at) += *(at) >> 16)

bool lw_vk_needs(lw_code code, lw_feature feature)
{
    LW_EACH_INSTRUCTION(at, code)
        if (opcode_of(at) == OP_CAPABILITY && at[1] == capabilities[feature])
            return true;
    return false;
}

/* ---- Amending ---- */

typedef LW_LIST(unsigned) word_list;

/* What is known of an id. */
typedef struct {
    const unsigned *product;        /* the multiplication whose result it is */
    unsigned type_bits, value_bits; /* if it is an integer type, or has one */
    unsigned masks;                 /* of such a type: see declare_masks */
} meaning;

typedef struct {
    bool fuses;
    unsigned bound, library, entry;
    meaning *ids;
    word_list rest, decorations;
} amendment;

static void append(word_list *out, const unsigned *words, size_t count)
{
    for (size_t k = 0; k < count; k++)
        LW_APPEND(*out, words[k]);
}

#define EMIT(out, opcode, ...)                                                                               \
    do {                                                                                                     \
        const unsigned operands[] = {__VA_ARGS__};                                                           \
        LW_APPEND(*(out), (unsigned)(sizeof operands / sizeof *operands + 1) << 16 | (opcode));              \
        append(out, operands, sizeof operands / sizeof *operands);                                           \
    } while (0)

static unsigned negated(amendment *self, unsigned type, unsigned value)
{
    EMIT(&self->rest, OP_NEGATE, type, self->bound, value);
    return self->bound++;
}

/* A product's result is an operand only within its own expression, so this fuses what C may. */
static bool fuse(amendment *self, const unsigned *sum)
{
    unsigned type = sum[1], left = sum[3], right = sum[4];
    const unsigned *product = self->ids[left].product ? self->ids[left].product : self->ids[right].product;
    if (!product)
        return false;
    bool is_first = product == self->ids[left].product, subtracts = opcode_of(sum) == OP_SUBTRACT;
    unsigned factor = subtracts && !is_first ? negated(self, type, product[3]) : product[3];
    unsigned term = !is_first ? left : subtracts ? negated(self, type, right) : right;
    EMIT(&self->rest, OP_EXTENDED, type, sum[2], self->library, EXTENDED_FMA, factor, product[4], term);
    return true;
}

/* Declares two constants of an int or a long for each narrower one, from 8 bits up: all its bits, and its
 * sign. */
static void declare_masks(amendment *self, unsigned type, unsigned width)
{
    self->ids[type] = (meaning){.type_bits = width, .masks = self->bound};
    for (unsigned bits = 8; bits < width && width >= 32; bits *= 2)
        for (int is_sign = 0; is_sign < 2; is_sign++) {
            unsigned value = is_sign ? 1U << (bits - 1) : ~0U >> (32 - bits);
            if (width == 64)
                EMIT(&self->rest, OP_CONSTANT, type, self->bound++, value, 0);
            else
                EMIT(&self->rest, OP_CONSTANT, type, self->bound++, value);
        }
}

/* Mesa 22.3 gets `long(i) < 0` wrong, and any such comparison of a widened int with a constant. So it is not
 * to see that x is widened, but (unsigned x ^ sign) - sign. False if the conversion narrows. */
static bool hide_widening(amendment *self, const unsigned *conversion)
{
    unsigned type = conversion[1], bits = self->ids[conversion[3]].value_bits, first = self->bound;
    if (!bits || bits >= self->ids[type].type_bits || self->ids[type].type_bits < 32)
        return false;
    unsigned all = self->ids[type].masks + 2 * (bits / 16), sign = all + 1;
    EMIT(&self->rest, OP_SIGNED_CONVERT, type, first, conversion[3]);
    EMIT(&self->rest, OP_AND, type, first + 1, first, all);
    EMIT(&self->rest, OP_XOR, type, first + 2, first + 1, sign);
    EMIT(&self->rest, OP_SUBTRACT_INTS, type, conversion[2], first + 2, sign);
    self->bound += 3;
    return true;
}

/* Once the types are declared, only an instruction with a result has one as its first operand. */
static void note_integer(amendment *self, const unsigned *at, unsigned id_count)
{
    if (*at >> 16 > 2 && at[1] < id_count && at[2] < id_count && self->ids[at[1]].type_bits)
        self->ids[at[2]].value_bits = self->ids[at[1]].type_bits;
}

static void amend(amendment *self, const unsigned *at)
{
    unsigned opcode = opcode_of(at);
    bool is_sum = opcode == OP_ADD || opcode == OP_SUBTRACT;
    if (opcode == OP_IMPORT && strcmp((const char *)(at + 2), "GLSL.std.450") == 0)
        self->library = at[1];
    if (opcode == OP_ENTRY_POINT)
        self->entry = at[2];
    if (opcode == OP_MULTIPLY && self->fuses && self->library)
        self->ids[at[2]].product = at;
    /* Unless told not to, Mesa takes double(float(x)) for x. */
    if (is_sum || opcode == OP_MULTIPLY || opcode == OP_DIVIDE ||
        (opcode == OP_REAL_CONVERT && lw_vk.is_mesa))
        EMIT(&self->decorations, OP_DECORATE, at[2], NO_CONTRACTION);
    if (!(is_sum && fuse(self, at)) && !(opcode == OP_SIGNED_CONVERT && hide_widening(self, at)))
        append(&self->rest, at, *at >> 16);
    if (opcode == OP_TYPE_INT && lw_vk.miscompares)
        declare_masks(self, at[1], at[2]);
}

/* Asks for a mode for floats and for doubles, as far as the device has it. */
static void ask_for(word_list *head, word_list *modes, unsigned entry, unsigned mode, bool of_floats,
                    bool of_doubles)
{
    if (of_floats || of_doubles)
        EMIT(head, OP_CAPABILITY, mode + MODE_TO_CAPABILITY);
    if (of_floats)
        EMIT(modes, OP_EXECUTION_MODE, entry, mode, 32);
    if (of_doubles)
        EMIT(modes, OP_EXECUTION_MODE, entry, mode, 64);
}

lw_code lw_vk_with_c_arithmetic(lw_code code, bool fuses)
{
    amendment self = {.fuses = fuses, .bound = code.words[BOUND_WORD]};
    self.ids = lw_zeroed(self.bound * sizeof *self.ids);
    LW_EACH_INSTRUCTION(at, code) {
        note_integer(&self, at, code.words[BOUND_WORD]);
        amend(&self, at);
    }

    word_list out = {0}, modes = {0};
    append(&out, code.words, HEADER_WORDS);
    out.items[BOUND_WORD] = self.bound;
    const VkPhysicalDeviceVulkan12Properties *has = &lw_vk.properties;
    bool doubles = lw_vk_needs(code, LW_DOUBLES);
    bool apart = has->denormBehaviorIndependence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    ask_for(&out, &modes, self.entry, KEEP_SPECIAL_VALUES, has->shaderSignedZeroInfNanPreserveFloat32,
            doubles && has->shaderSignedZeroInfNanPreserveFloat64);
    ask_for(&out, &modes, self.entry, KEEP_SUBNORMALS, apart && has->shaderDenormPreserveFloat32,
            doubles && has->shaderDenormPreserveFloat64 &&
                has->denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL);

    /* Every shader has a mode, for its group's size, and a decoration. Ours go before the first of each. */
    for (const unsigned *at = self.rest.items; at < self.rest.items + self.rest.count; at += *at >> 16) {
        word_list *ours = opcode_of(at) == OP_DECORATE         ? &self.decorations
                          : opcode_of(at) == OP_EXECUTION_MODE ? &modes
                                                               : NULL;
        if (ours) {
            append(&out, ours->items, ours->count);
            ours->count = 0;
        }
        append(&out, at, *at >> 16);
    }
    lw_release(self.ids);
    lw_release(self.rest.items);
    lw_release(self.decorations.items);
    lw_release(modes.items);
    return (lw_code){out.items, out.count};
}
