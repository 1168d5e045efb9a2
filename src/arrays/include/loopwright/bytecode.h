/* The array bytecode, and the engines that run it: the interface of libloopwright-arrays. docs/bytecode.md
 * is the reference.
 *
 * Instructions are checked when they are recorded, and run later, in batches. An engine and its bases are
 * for one thread at a time. A call that fails returns false or null, and lw_bc_last_error says why. */
#ifndef LOOPWRIGHT_BYTECODE_H
#define LOOPWRIGHT_BYTECODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

typedef struct lw_bc_engine lw_bc_engine;
typedef struct lw_bc_base lw_bc_base; /* a flat array of one type, whose memory the engine manages */

enum { LW_BC_MAX_RANK = 8, LW_BC_MAX_OPERANDS = 4 };

typedef enum {
    LW_BC_BOOL,
    LW_BC_INT8,
    LW_BC_INT16,
    LW_BC_INT32,
    LW_BC_INT64,
    LW_BC_UINT8,
    LW_BC_UINT16,
    LW_BC_UINT32,
    LW_BC_UINT64,
    LW_BC_FLOAT32,
    LW_BC_FLOAT64,
    LW_BC_TYPE_COUNT,
} lw_bc_type;

/* Operand 0 is the output. Unless a comment says otherwise, an operation means what NumPy's function of the
 * same name does: the inputs are broadcast to the output's shape and converted to the instruction's `type`,
 * and the result is converted to the output's type. Inputs may overlap the output. */
typedef enum {
    /* One input. */
    LW_BC_COPY,
    LW_BC_NEGATIVE,
    LW_BC_ABSOLUTE,
    LW_BC_SIGN,
    LW_BC_SQUARE,
    LW_BC_INVERT,
    LW_BC_LOGICAL_NOT,
    LW_BC_ISNAN,
    LW_BC_ISINF,
    LW_BC_ISFINITE,
    /* One input, and a floating-point `type`. */
    LW_BC_SIGNBIT,
    LW_BC_FLOOR,
    LW_BC_CEIL,
    LW_BC_TRUNC,
    LW_BC_RINT,
    LW_BC_SQRT,
    LW_BC_CBRT,
    LW_BC_EXP,
    LW_BC_EXP2,
    LW_BC_EXPM1,
    LW_BC_LOG,
    LW_BC_LOG2,
    LW_BC_LOG10,
    LW_BC_LOG1P,
    LW_BC_SIN,
    LW_BC_COS,
    LW_BC_TAN,
    LW_BC_ARCSIN,
    LW_BC_ARCCOS,
    LW_BC_ARCTAN,
    LW_BC_SINH,
    LW_BC_COSH,
    LW_BC_TANH,
    LW_BC_ARCSINH,
    LW_BC_ARCCOSH,
    LW_BC_ARCTANH,
    LW_BC_ERF,
    /* Two inputs. */
    LW_BC_ADD,
    LW_BC_SUBTRACT,
    LW_BC_MULTIPLY,
    LW_BC_DIVIDE, /* floating point only, as are ARCTAN2, HYPOT and COPYSIGN */
    LW_BC_FLOOR_DIVIDE,
    LW_BC_REMAINDER,
    LW_BC_FMOD,
    LW_BC_POWER, /* an integer to a negative power, which NumPy refuses, gives 0 unless it is 1 or -1 */
    LW_BC_MINIMUM,
    LW_BC_MAXIMUM,
    LW_BC_FMIN,
    LW_BC_FMAX,
    LW_BC_ARCTAN2,
    LW_BC_HYPOT,
    LW_BC_COPYSIGN,
    LW_BC_BITWISE_AND,
    LW_BC_BITWISE_OR,
    LW_BC_BITWISE_XOR,
    LW_BC_LEFT_SHIFT,
    LW_BC_RIGHT_SHIFT,
    LW_BC_LOGICAL_AND,
    LW_BC_LOGICAL_OR,
    LW_BC_LOGICAL_XOR,
    LW_BC_EQUAL,
    LW_BC_NOT_EQUAL,
    LW_BC_LESS,
    LW_BC_LESS_EQUAL,
    LW_BC_GREATER,
    LW_BC_GREATER_EQUAL,
    /* out, condition, yes, no. The condition is converted to bool. */
    LW_BC_WHERE,
    /* out: each element's position in the view, in row-major order. */
    LW_BC_IOTA,
    /* out, in: reductions over the input's `axes`. The output has the input's shape without them, or with a 1
     * for each. ARGMIN and ARGMAX count in row-major order over those axes. */
    LW_BC_SUM,
    LW_BC_PROD,
    LW_BC_MIN,
    LW_BC_MAX,
    LW_BC_ANY,
    LW_BC_ALL,
    LW_BC_ARGMIN,
    LW_BC_ARGMAX,
    /* out, in, of one shape: scans along the one axis in `axes`. */
    LW_BC_CUMSUM,
    LW_BC_CUMPROD,
    /* out, source, index: as take_along_axis, along the one axis in `axes`. The source has the output's rank,
     * and is broadcast along the other axes. A negative index counts from the end. One that is out of range
     * touches no memory, and fails the call that runs its batch with "index-out-of-range". */
    LW_BC_GATHER,
    /* target, values, index: as put_along_axis, where the last of equal indices wins; and as add.at. Values
     * and index are broadcast together, and along the other axes to the target, whose rank the index has. */
    LW_BC_SCATTER,
    LW_BC_SCATTER_ADD,
    /* out (..., m, n), a (..., m, k), b (..., k, n). The leading axes are broadcast. */
    LW_BC_MATMUL,
    /* Who owns the data of operand 0's base; the rest of the view is ignored. */
    LW_BC_SYNC,    /* runs what is recorded, and gives the host a valid copy */
    LW_BC_DISCARD, /* its values will not be read again, though it may be written */
    LW_BC_FREE,    /* it will not be used again. Every base needs one, unless the engine is closed first. */
    LW_BC_OP_COUNT,
} lw_bc_op;

/* A strided view of a base, counted in elements; or with no base, a constant. */
typedef struct {
    lw_bc_base *base;
    int rank;
    int64_t offset;
    int64_t shape[LW_BC_MAX_RANK], strides[LW_BC_MAX_RANK]; /* only the first `rank` are read */
    lw_bc_type type;                                        /* of a constant */
    union {
        int64_t integer; /* of a bool too, and an unsigned value's bits */
        double real;     /* of both floating-point types */
    };
} lw_bc_operand;

/* Among the `axes` of a gather or scatter: an index out of range need not be reported, so the batch does not
 * wait for the device. Such an index still touches no memory. */
enum { LW_BC_UNCHECKED = 1 << 16 };

typedef struct {
    lw_bc_op op;
    lw_bc_type type;                                   /* in which it computes */
    unsigned axes;                                     /* bit n stands for axis n */
    const lw_bc_operand *operands[LW_BC_MAX_OPERANDS]; /* those that the operation does not take are null */
} lw_bc_instruction;

const char *lw_bc_op_name(lw_bc_op op);       /* "floor_divide"; null if there is no such operation */
const char *lw_bc_type_name(lw_bc_type type); /* "float64"; likewise */

/* ---- Engines ---- */

typedef struct {
    const char *id; /* "view-outside-base", "shape-mismatch", "out-of-memory" ... */
    const char *message;
} lw_bc_error;
/* Of this thread's latest failure, and valid until its next. */
lw_bc_error lw_bc_last_error(void);

/* `name` is "cpu", "cuda" or "emulated", which runs CUDA's kernels on the CPU. Null stands for $LW_ENGINE, or
 * without that for "cuda" if there is a GPU, and otherwise "cpu". */
lw_bc_engine *lw_bc_open(const char *name);
/* Drops what has not run, and frees every base. */
void lw_bc_close(lw_bc_engine *engine);
/* Adds what has run so far to a store, if any kernel has. A null `store` stands for $LW_STORE, or without
 * that for .loopwright; an empty one for none. `program` is the run's name. */
bool lw_bc_save_run(lw_bc_engine *engine, const char *store, const char *program);
const char *lw_bc_engine_name(const lw_bc_engine *engine);

/* It gets memory only when it needs some. Until they are written, its elements may hold anything. */
lw_bc_base *lw_bc_new_base(lw_bc_engine *engine, lw_bc_type type, int64_t count);

/* Checks an instruction and copies it. One that is refused changes nothing. A long batch is run unasked, so
 * this may also fail as lw_bc_flush does. */
bool lw_bc_record(lw_bc_engine *engine, const lw_bc_instruction *instruction);
/* For a front end whose every call is slow: frees `dead` unless it is null, and records a pattern of one or
 * two inputs with a new base for its output, which it returns; the output's `type` is that base's. The inputs
 * that have a rank get these bases and offsets, and with `sets_real` the constant gets `real`. */
lw_bc_base *lw_bc_record_like(lw_bc_engine *engine, const lw_bc_instruction *pattern, lw_bc_base *dead,
                              lw_bc_base *first, int64_t first_offset, lw_bc_base *second,
                              int64_t second_offset, bool sets_real, double real);
/* Short for recording LW_BC_FREE. It never runs a batch, so a destructor may call it. */
void lw_bc_free(lw_bc_engine *engine, lw_bc_base *base);
/* Starts all that is recorded. If that fails, the bases that it was to write cannot be read until they are
 * overwritten: "lost-values". An index that is out of range loses nothing. */
bool lw_bc_flush(lw_bc_engine *engine);
/* The same, and waits until the device is idle. */
bool lw_bc_wait(lw_bc_engine *engine);

/* ---- Sharing memory ---- */

typedef enum { LW_BC_HOST, LW_BC_DEVICE } lw_bc_side;
typedef enum {
    LW_BC_READ = 1,      /* both sides' copies may stay valid */
    LW_BC_OVERWRITE = 2, /* the caller sets every element, so nothing is copied */
    LW_BC_UPDATE = 3,    /* after this and OVERWRITE, only that side's copy is valid */
} lw_bc_access;

/* Runs what is recorded, if any of it uses the base, and returns its first element on one side. The address
 * stays the same until the base is freed. The caller may use it as `access` says until it next records an
 * instruction on that base, and must then ask again.
 *
 * The CPU engine has only the host's side, and gives that for both. CUDA's addresses belong to the primary
 * context of device 0, and its work is queued on the legacy default stream. */
void *lw_bc_share(lw_bc_engine *engine, lw_bc_base *base, lw_bc_side side, lw_bc_access access);
/* Whether that side will have a valid copy without a transfer, going by what has run so far. */
bool lw_bc_is_valid_on(const lw_bc_base *base, lw_bc_side side);

/* For a borrower that makes its own transfers. Nothing is copied, and `device` is null on the CPU engine. The
 * base must not be used until lw_bc_take_back has said which sides are now valid. */
typedef struct {
    void *host, *device;
    size_t bytes;
    bool is_valid_on_host, is_valid_on_device; /* neither, if it was never written */
} lw_bc_loan;
bool lw_bc_lend(lw_bc_engine *engine, lw_bc_base *base, lw_bc_loan *loan);
void lw_bc_take_back(lw_bc_base *base, bool is_valid_on_host, bool is_valid_on_device);

/* ---- Text and records. The caller frees each string with free. ---- */

/* Checks a program in the text form, and unless `only_checks` runs it. Returns a line with the values for
 * each `sync`. `name` is for messages. */
char *lw_bc_run_text(lw_bc_engine *engine, const char *name, const char *text, bool only_checks);

/* The last batch that ran: its bytecode, what was fused and why not more, the kernels and their times. */
typedef enum { LW_BC_TEXT, LW_BC_JSON } lw_bc_format;
char *lw_bc_explain(lw_bc_engine *engine, lw_bc_format format);

typedef struct {
    uint64_t instructions, batches, launches;
    uint64_t compilations; /* by a compiler: what a cache had does not count */
    uint64_t bytes_to_device, bytes_to_host;
    uint64_t bytes_held, most_bytes_held; /* by bases and pools, on both sides */
} lw_bc_counters;
lw_bc_counters lw_bc_counters_of(const lw_bc_engine *engine);

#pragma GCC visibility pop

#endif
