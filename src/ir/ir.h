/* The typed tree that every front end produces and every later stage reads. A program is immutable once
 * linked, and lives in one arena. It keeps the user's names, and every conversion and load is a node. */
#ifndef LW_IR_IR_H
#define LW_IR_IR_H

#include "base/arena.h"

#include <stdint.h>

typedef struct lw_type lw_type;
typedef struct lw_expr lw_expr;
typedef struct lw_stmt lw_stmt;
typedef struct lw_var lw_var;
typedef struct lw_function lw_function;
typedef struct lw_unit lw_unit;

typedef LW_VEC(const lw_expr *) lw_exprs;
typedef LW_VEC(const lw_stmt *) lw_stmts;
typedef LW_VEC(const lw_var *) lw_vars;
typedef LW_VEC(const lw_function *) lw_functions;

/* No tree is deeper than this, statements and expressions together, so passes may recurse. */
enum { LW_MAX_DEPTH = 1000 };

/* ---- Source ---- */

typedef struct {
    const char *path;      /* as the user would write it: relative if they gave it so */
    const char *real_path; /* absolute and canonical; a program has one lw_file for each */
    const char *text;      /* the bytes that were parsed; null for a system header */
    size_t size;
    bool is_system;
} lw_file;

typedef struct {
    const lw_file *file;   /* null for a node that loopwright made */
    uint32_t begin, end;   /* byte offsets, the end excluded; a statement's range takes in its semicolon */
    uint32_t line, column; /* of `begin`, from 1 */
} lw_range;

typedef struct {
    lw_range range;    /* after expansion: covers whole macro invocations */
    lw_range spelling; /* where the node's first token is written, which may be a macro's definition */
    bool from_macro;   /* the first token comes from a macro */
    bool exact; /* `range` expands to this node and nothing else, so text may be put before and after it */
} lw_origin;

/* ---- Types ---- */

typedef enum {
    LW_TYPE_VOID,
    LW_TYPE_BOOL,
    LW_TYPE_INT, /* characters and enumerations too */
    LW_TYPE_FLOAT,
    LW_TYPE_COMPLEX,
    LW_TYPE_POINTER,
    LW_TYPE_ARRAY,
    LW_TYPE_RECORD,
    LW_TYPE_FUNCTION,
    LW_TYPE_OPAQUE, /* vectors, atomics and whatever else is not modelled */
} lw_type_kind;

typedef struct {
    const char *name; /* empty for an anonymous struct or union member */
    const lw_type *type;
    int64_t offset;            /* in bytes */
    int bit_offset, bit_width; /* from `offset`; the width is 0 unless it is a bit-field */
} lw_field;

/* Units that define a record alike share one lw_record. */
typedef struct {
    const char *name; /* the tag, else the first typedef name, else empty */
    bool is_union, is_complete;
    LW_VEC(lw_field) fields;
} lw_record;

/* Typedefs are resolved. Types are not unique: compare them with lw_same_type. */
struct lw_type {
    lw_type_kind kind;
    const char *name; /* C's own spelling of a void, arithmetic or opaque type: "unsigned long" */
    int64_t size;     /* in bytes; -1 if incomplete or known only at run time */
    int align;
    bool is_signed, is_const, is_volatile, is_restrict;
    const lw_type *target; /* the pointee, the element, the result, or a complex number's part */
    int64_t length;        /* of an array; -1 if not constant */
    /* A variable-length array's length, as written in its declaration and evaluated there. Expressions whose
     * types derive from that declaration share the node. Null otherwise. */
    const lw_expr *variable_length;
    const lw_record *record;
    LW_VEC(const lw_type *) parameters;
    bool is_variadic, has_prototype;
};

/* ---- Expressions ---- */

typedef enum {
    /* Places (lvalues). Evaluating one yields a location and reads nothing there. */
    LW_EXPR_VAR,     /* var */
    LW_EXPR_DEREF,   /* *operands[0] */
    LW_EXPR_INDEX,   /* operands[0][operands[1]]; the first is always the pointer */
    LW_EXPR_MEMBER,  /* operands[0].field; p->f is a member of a DEREF. A member of a value is a value. */
    LW_EXPR_STRING,  /* text, which holds type->size bytes */
    LW_EXPR_LITERAL, /* a compound literal: an unnamed local `var`, set from its `init` at each evaluation */
    /* Values. */
    LW_EXPR_INT,      /* integer; characters, enumerators, offsetof and constant sizeof too */
    LW_EXPR_FLOAT,    /* real; with a complex type, it is the imaginary part */
    LW_EXPR_FUNCTION, /* a pointer to `function`; &f and *f are lowered to this too */
    LW_EXPR_LOAD,     /* reads the place operands[0]. Only this, ASSIGN and STEP read memory. */
    LW_EXPR_ADDRESS,  /* &operands[0] */
    LW_EXPR_DECAY,    /* the address of the first element of the array operands[0] */
    LW_EXPR_CAST,     /* operands[0] converted to `type` */
    LW_EXPR_UNARY,    /* op operands[0] */
    LW_EXPR_BINARY,   /* operands[0] op operands[1]; in pointer + integer the pointer is first */
    /* operands[0] = operands[1], or with `op` a compound assignment: the place's value is converted to
     * operand_type, combined with operands[1] (already converted) and converted back. */
    LW_EXPR_ASSIGN,
    LW_EXPR_STEP,        /* ++ (op is ADD) or -- (SUB) on the place operands[0] */
    LW_EXPR_CONDITIONAL, /* operands[0] ? operands[1] : operands[2]; see lw_make_extreme for `op` */
    LW_EXPR_CALL,        /* operands[0] points to the function; the others are the converted arguments */
    LW_EXPR_SIZEOF,      /* the size of operand_type, which is known only at run time */
    LW_EXPR_INIT,        /* a braced list: zeros, then each of operands stored at the same index of offsets */
    LW_EXPR_STATEMENTS,  /* GNU ({ ... }): the value of the last statement of the block `body` */
    /* Not modelled; `text` names it. It may read and write whatever its operands are or can reach. */
    LW_EXPR_OPAQUE,
} lw_expr_kind;

typedef enum {
    LW_OP_NONE,
    LW_OP_ADD,
    LW_OP_SUB,
    LW_OP_MUL,
    LW_OP_DIV,
    LW_OP_MOD,
    LW_OP_SHL,
    LW_OP_SHR,
    LW_OP_BIT_AND,
    LW_OP_BIT_OR,
    LW_OP_BIT_XOR,
    LW_OP_LT,
    LW_OP_LE,
    LW_OP_GT,
    LW_OP_GE,
    LW_OP_EQ,
    LW_OP_NE,
    LW_OP_AND,
    LW_OP_OR,
    LW_OP_COMMA,
    LW_OP_NEGATE,
    LW_OP_NOT,
    LW_OP_COMPLEMENT,
} lw_op;

struct lw_expr {
    lw_expr_kind kind;
    lw_op op;
    uint32_t id;      /* from 1 to the program's expr_count; 0 for a node that loopwright made */
    bool is_implicit; /* CAST */
    bool is_postfix;  /* STEP */
    const lw_type *type;
    lw_origin origin;
    lw_exprs operands;
    const char *text; /* also, of an INT or FLOAT, the token or the enumerator's name, if there is one */
    union {
        int64_t integer; /* an unsigned value's bits */
        double real;
        const lw_var *var;
        const lw_function *function;
        const lw_field *field;
        const lw_type *operand_type;
        const int64_t *offsets; /* in bytes. Nested lists are flattened, so no operand is an INIT. */
        const lw_stmt *body;
    };
};

/* ---- Statements ---- */

typedef enum {
    LW_STMT_EMPTY,
    LW_STMT_EXPR,    /* expr */
    LW_STMT_DECLARE, /* vars, each with its own initialiser; empty for a typedef or a tag */
    LW_STMT_BLOCK,   /* children. One with `text` has no braces: it lays out a long run of `else if` or cases.
                      */
    LW_STMT_IF,      /* expr, body, otherwise (may be null) */
    LW_STMT_FOR,     /* init, expr, step (each may be null), body */
    LW_STMT_WHILE,   /* expr, body */
    LW_STMT_DO,      /* body, expr */
    LW_STMT_SWITCH,  /* expr, body */
    LW_STMT_CASE,    /* the values low to high, body; target is the switch */
    LW_STMT_DEFAULT, /* body; target is the switch */
    LW_STMT_LABEL,   /* text, body */
    LW_STMT_GOTO,    /* target is the label; a computed goto has none, and has expr */
    LW_STMT_BREAK,   /* target is the loop or switch */
    LW_STMT_CONTINUE,
    LW_STMT_RETURN, /* expr (may be null) */
    /* Not modelled (asm, say); `text` names it. It may read and write `vars` and all that escapes. */
    LW_STMT_OPAQUE,
} lw_stmt_kind;

struct lw_stmt {
    lw_stmt_kind kind;
    uint32_t id; /* from 1 to the program's stmt_count, in source order; 0 for one that loopwright made */
    lw_origin origin;
    const lw_function *function;
    const lw_stmt *parent; /* null for a function's body */
    const lw_expr *expr, *step;
    const lw_stmt *init, *body, *otherwise, *target;
    lw_stmts children;
    lw_vars vars;
    lw_exprs lengths; /* DECLARE: the variable_length of each array type that is written here */
    const char *text;
    int64_t low, high;
};

/* ---- Symbols ---- */

typedef enum {
    LW_STORAGE_LOCAL,
    LW_STORAGE_PARAMETER, /* one declared as an array has its pointer type */
    LW_STORAGE_STATIC,    /* in a file or in a function */
    LW_STORAGE_GLOBAL,    /* external linkage: one lw_var for the whole program */
} lw_storage;

struct lw_var {
    uint32_t id; /* from 1 to the program's var_count; 0 for one that loopwright made */
    const char *name;
    const lw_type *type;
    lw_storage storage;
    lw_origin origin;
    const lw_unit *unit;         /* that defines it; null if none of the program's does */
    const lw_function *function; /* that declares it; null at file scope */
    const lw_stmt *declaration;  /* null for a parameter, and at file scope */
    const lw_expr *init;         /* may be null */
    bool is_register, is_thread_local;
    bool address_taken; /* it, or a part of it, is the operand of an ADDRESS, a DECAY or an opaque node */
};

struct lw_function {
    uint32_t id; /* from 1 to the number of the program's functions */
    const char *name;
    const lw_type *type;
    lw_origin origin;
    const lw_unit *unit; /* null, like body, if the program only declares it */
    const lw_stmt *body;
    lw_vars parameters;
    bool is_static, is_noreturn, address_taken;
    bool runs_unasked; /* a constructor or destructor */
    /* The compiler's message for an error that may have changed what this function means, else null. */
    const char *error;
};

/* ---- Programs ---- */

typedef struct {
    const char *id; /* "syntax-error", "missing-header", "not-c" ... */
    const char *path;
    uint32_t line, column; /* 0 if it is about the whole file */
    const char *message;
    const char *remedy; /* the way forward */
} lw_diagnostic;

struct lw_unit {
    const lw_file *file;
    const char *directory; /* absolute; relative paths in `flags` start here */
    lw_strings flags;      /* the user's compiler flags for this file, without -c, -o and the file */
    LW_VEC(const lw_file *) headers; /* all that it includes, but for the system's */
    bool has_errors;
    bool overflow_wraps; /* -fwrapv: signed arithmetic may wrap round, as unsigned does */
};

typedef struct {
    LW_VEC(const lw_unit *) units;
    LW_VEC(const lw_file *) files;
    lw_functions functions; /* defined or referred to; the one with id n is at n - 1 */
    lw_vars globals;        /* everything with static or global storage, in functions too */
    LW_VEC(lw_diagnostic) errors;
    LW_VEC(lw_diagnostic) notes; /* what the user should know of how the input was read; not failures */
    const char *compiler;        /* the user's, from compile_commands.json; else "cc" */
    lw_strings link_flags;
    const lw_function *main; /* null if there is none, or more than one */
    bool is_whole;           /* it has one main and no errors, so no code of the user's is unseen */
    uint32_t expr_count, stmt_count, var_count;
} lw_program;

#endif
