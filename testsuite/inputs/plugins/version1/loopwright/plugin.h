/* loopwright's plug-in API. It needs only the C library, and a plug-in links against nothing:
 *
 *     cc -shared -fPIC $(pkg-config --cflags loopwright) mine.c -o mine.so
 *     loopwright analyze --plugin mine.so program.c
 *
 * A plug-in works with the release that it was built against, and with every later one. So functions are only
 * ever added at the end of lw_api, each addition raises LW_API_VERSION, and a plug-in is never given a value
 * of an enumeration that its own version lacks.
 *
 * A plug-in runs on one thread, in a process of its own that ends after the last loop. Handles, and the
 * strings that loopwright returns, last until then. Strings that it is given are copied. A function that is
 * given a null handle, or an index out of range, returns null, zero or false. */
#ifndef LOOPWRIGHT_PLUGIN_H
#define LOOPWRIGHT_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>

#define LW_API_VERSION 1

typedef struct lw_api lw_api;
/* Two handles to one thing are equal, except for types. */
typedef struct lw_api_loop lw_api_loop;
typedef struct lw_api_node lw_api_node; /* a statement or an expression */
typedef struct lw_api_type lw_api_type;
typedef struct lw_api_advice lw_api_advice;

/* Macros are expanded and parentheses are gone. The comments give each kind's children, and a child that the
 * source leaves out is null. */
typedef enum {
    LW_API_OTHER = 0, /* whatever statements and expressions it holds */

    LW_API_BLOCK = 1,       /* its statements */
    LW_API_STATEMENT = 2,   /* its expression */
    LW_API_DECLARATION = 3, /* one LW_API_DECLARED for each variable */
    LW_API_DECLARED = 4,    /* the initialiser; it has the variable's name and type */
    LW_API_IF = 5,          /* test, then, else */
    LW_API_FOR = 6,         /* first clause, test, step, body */
    LW_API_WHILE = 7,       /* test, body */
    LW_API_DO = 8,          /* body, test */
    LW_API_SWITCH = 9,      /* value, body */
    LW_API_LABELLED = 10,   /* the statement after a label, a case or a default */
    LW_API_JUMP = 11,       /* what is returned; its name is "break", "continue", "goto" or "return" */

    LW_API_VARIABLE = 32,
    LW_API_INTEGER = 33, /* characters, enumerators and sizeof too */
    LW_API_REAL = 34,
    LW_API_STRING = 35,
    LW_API_FUNCTION = 36,    /* a function's name */
    LW_API_INDEX = 37,       /* array or pointer, subscript */
    LW_API_MEMBER = 38,      /* the struct or union; p->f is a member of *p */
    LW_API_UNARY = 39,       /* operand; its name is "-", "!", "~", "*", "&", "++" or "--" */
    LW_API_BINARY = 40,      /* left, right; its name is the operator */
    LW_API_ASSIGNMENT = 41,  /* target, value; its name is "=", "+=" and so on */
    LW_API_CONDITIONAL = 42, /* test, yes, no */
    LW_API_CALL = 43,        /* function, arguments; it has the function's name, unless that is a pointer */
    LW_API_CAST = 44,        /* operand; a conversion that the source spells out */
    LW_API_CONVERSION = 45   /* operand; one that C makes unasked, as from float to double */
} lw_api_kind;

typedef enum {
    LW_API_OTHER_TYPE = 0,
    LW_API_INTEGER_TYPE = 1, /* _Bool, characters and enumerations too */
    LW_API_REAL_TYPE = 2,
    LW_API_POINTER_TYPE = 3,
    LW_API_ARRAY_TYPE = 4,
    LW_API_STRUCT_TYPE = 5 /* unions too */
} lw_api_type_kind;

/* Estimates, over one run of the whole program. The last three are 0 for a loop that cannot be ported. */
typedef enum {
    LW_API_RUNS = 0, /* of the loop statement */
    LW_API_OPERATIONS = 1,
    LW_API_BYTES = 2,
    LW_API_HOST_SECONDS = 3,
    LW_API_SHARE = 4, /* of the program's time, from 0 to 1 */
    LW_API_KERNEL_SECONDS = 5,
    LW_API_TRANSFER_SECONDS = 6,
    LW_API_SPEEDUP = 7
} lw_api_figure;

/* An analysis or an advisor. It is called for each loop in source order, an outer loop before its inner. */
typedef void (*lw_api_pass)(const lw_api *api, const lw_api_loop *loop, void *data);

struct lw_api {
    unsigned version; /* of the running loopwright, which is at least the plug-in's */

    /* ---- Starting. Only the plug-in's `start` may call these three. ---- */

    /* Every analysis has seen every loop before any advisor runs. */
    void (*add_analysis)(lw_api_pass analysis, void *data);
    void (*add_advisor)(lw_api_pass advisor, void *data);
    /* An id is made of lower-case letters, digits and hyphens. The page's first line is "# Title", and the
     * rest has paragraphs, "## " headings, "- " items and fenced code. */
    void (*add_lesson)(const char *id, const char *markdown);

    /* Stops the plug-in and the user's command, with this message. It does not return. */
    void (*fail)(const char *message);

    /* ---- Loops ---- */

    const char *(*loop_id)(const lw_api_loop *loop);       /* "heat.c:31:5" */
    const char *(*loop_function)(const lw_api_loop *loop); /* the name of the function that holds it */
    const lw_api_node *(*loop_node)(const lw_api_loop *loop);
    const lw_api_loop *(*outer_loop)(const lw_api_loop *loop); /* in the same function */
    /* "parallel", "reduction", "guarded", "serial" or "unknown" */
    const char *(*verdict)(const lw_api_loop *loop);
    const char *(*reason)(const lw_api_loop *loop, size_t index); /* the id of one, the weightiest first */
    bool (*is_ported)(const lw_api_loop *loop); /* the plan moves it off the host, or a loop around it */
    double (*estimate)(const lw_api_loop *loop, lw_api_figure figure);

    /* The loop's reads and writes of arrays, those of its inner loops and of the functions that it calls too.
     * The list may be partial if the verdict is serial or unknown. */
    size_t (*access_count)(const lw_api_loop *loop);
    const lw_api_node *(*access_node)(const lw_api_loop *loop, size_t index);
    const char *(*access_array)(const lw_api_loop *loop, size_t index); /* "a", "grid->u" */
    bool (*access_writes)(const lw_api_loop *loop, size_t index);

    /* ---- Statements and expressions ---- */

    lw_api_kind (*kind)(const lw_api_node *node);
    size_t (*child_count)(const lw_api_node *node);
    const lw_api_node *(*child)(const lw_api_node *node, size_t index);
    /* Of a variable, a function, a member, an operator or a jump. Empty if it has none. */
    const char *(*name)(const lw_api_node *node);
    const lw_api_type *(*type)(const lw_api_node *node); /* null for a statement */
    double (*value)(const lw_api_node *node);            /* of an LW_API_INTEGER or an LW_API_REAL */
    /* Of a call or a function's name: its body, or null if the user's files do not define it. */
    const lw_api_node *(*body)(const lw_api_node *node);
    /* Of a variable: its LW_API_DECLARED, which is the same for every use. */
    const lw_api_node *(*declared)(const lw_api_node *node);
    const lw_api_loop *(*as_loop)(const lw_api_node *node); /* null unless it is a loop statement */
    /* The bytes of the user's file, in its own encoding. They take in any macro that the node comes from. */
    const char *(*source)(const lw_api_node *node);
    const char *(*file)(const lw_api_node *node);
    unsigned (*line)(const lw_api_node *node);
    bool (*is_from_macro)(const lw_api_node *node); /* its first token is */
    bool (*is_editable)(const lw_api_node *node);   /* its source is the node and nothing else */

    /* ---- Types. Typedefs are resolved. ---- */

    lw_api_type_kind (*type_kind)(const lw_api_type *type);
    const char *(*type_name)(
        const lw_api_type *type);                 /* as C spells it, with no outer qualifier: "float *" */
    size_t (*type_size)(const lw_api_type *type); /* in bytes; 0 if it is not a constant */
    const lw_api_type *(*type_target)(const lw_api_type *type); /* the pointee or the element */

    /* ---- Facts, which are shown with the loop. A name is spelled as an id is. ---- */

    /* Replaces any value that this plug-in has given the name on this loop. */
    void (*record)(const lw_api_loop *loop, const char *name, const char *value);
    /* What this plug-in has recorded, or one that the user named before it; or null. */
    const char *(*fact)(const lw_api_loop *loop, const char *plugin, const char *name);

    /* ---- Advice ---- */

    /* `id` is that of one of this plug-in's lessons, and may be used once for each loop. The message is whole
     * sentences. `place` is null for the loop itself. */
    lw_api_advice *(*advise)(const lw_api_loop *loop, const char *id, const lw_api_node *place,
                             const char *message);
    /* Says that taking the advice changes the results beyond rounding. Such advice can have no rewrite. */
    void (*changes_results)(lw_api_advice *advice);
    /* Each adds an edit to the advice's rewrite. Each returns false, and adds nothing, if the node is not
     * editable, is not in the loop's file, or overlaps one that was replaced. Of two nodes that are both
     * surrounded, the outer must come first. */
    bool (*replace)(lw_api_advice *advice, const lw_api_node *node, const char *text);
    bool (*surround)(lw_api_advice *advice, const lw_api_node *node, const char *before, const char *after);
};

typedef struct {
    unsigned version;
    const char *name; /* spelled as an id is */
    /* Called first whenever the plug-in is loaded, which may be more than once for a command. */
    void (*start)(const lw_api *api);
} lw_api_plugin;

#ifdef __cplusplus
#define LW_API_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define LW_API_EXPORT __attribute__((visibility("default")))
#endif

/* A plug-in has exactly one of these, at file scope: LW_PLUGIN("my-name", start); */
#define LW_PLUGIN(name, start) LW_API_EXPORT const lw_api_plugin lw_plugin = {LW_API_VERSION, name, start}

#endif
