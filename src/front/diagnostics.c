/* The compiler's errors as diagnostics. libclang silently drops what it cannot type, so each error also marks
 * every function whose tree it may have changed. */
#include "front/ids.h"
#include "front/lower.h"

#include <string.h>

enum { MOST_ERRORS_SHOWN = 20 };

typedef struct {
    lw_diagnostic shown;
    const lw_source *source; /* null for an error in the flags */
    uint32_t offset;
} compiler_error;

typedef LW_VEC(compiler_error) compiler_errors;

static bool is_missing_header(const char *message)
{
    return strstr(message, "' file not found") != NULL;
}

static compiler_errors read_errors(lw_lowering *l, bool with_places)
{
    compiler_errors errors = {0};
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(l->tu);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        compiler_error error = {.shown.message = lw_take_string(l, clang_getDiagnosticSpelling(diagnostic))};
        CXFile file = NULL;
        if (with_places)
            clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, &error.shown.line,
                                       &error.shown.column, &error.offset);
        error.source = lw_source_of(l, file);
        error.shown.path = error.source ? error.source->entry.file.path : l->job->path;
        if (!error.source)
            error.shown.line = error.shown.column = 0;
        LW_PUSH(l->arena, errors, error);
    }
    return errors;
}

bool lw_misses_header(lw_lowering *l)
{
    compiler_errors errors = read_errors(l, false);
    LW_EACH(error, errors)
        if (is_missing_header(error->shown.message))
            return true;
    return false;
}

static bool any_says(const compiler_errors *errors, const char *words)
{
    LW_EACH(error, *errors)
        if (strstr(error->shown.message, words))
            return true;
    return false;
}

/* ---- Naming ---- */

static const char too_deep_remedy[] = "split it into smaller expressions or functions";

static void describe(lw_diagnostic *shown, const char *id, const char *message, const char *remedy)
{
    shown->id = id;
    shown->message = message ? message : shown->message;
    shown->remedy = remedy;
}

static void name_error(lw_lowering *l, compiler_error *error, bool lacks_brace)
{
    lw_diagnostic *shown = &error->shown;
    if (is_missing_header(shown->message))
        describe(
            shown, LW_ERROR_MISSING_HEADER, NULL,
            "name the header's folder last on the command line, as in `-- -I DIR`, or give `-p BUILD_DIR` "
            "for a compile_commands.json; if your build generates this header, build once first");
    else if (!error->source)
        describe(shown, LW_ERROR_BAD_FLAGS, NULL,
                 "correct the compiler flags after `--`, or in compile_commands.json");
    else if (strstr(shown->message, "function definition is not allowed here") && !lacks_brace)
        describe(shown, LW_ERROR_NESTED_FUNCTION,
                 "a nested function is a gcc extension that clang cannot read",
                 "move it to file scope, and pass it the variables that it uses");
    else if (strstr(shown->message, "variable length array in structure"))
        describe(shown, LW_ERROR_VLA_IN_STRUCT,
                 "a variable-length array in a struct is a gcc extension that clang cannot read",
                 "make the member a pointer, or a flexible array member");
    else if (strstr(shown->message, "nesting level exceeded"))
        describe(shown, LW_ERROR_TOO_DEEP,
                 lw_format(l->arena, "brackets are nested past the limit of %d levels", LW_MAX_DEPTH),
                 too_deep_remedy);
    else
        describe(
            shown, LW_ERROR_SYNTAX, NULL,
            "correct it; if your compiler takes this file, give the same flags last on the command line, as "
            "in `-- -I DIR -D NAME -std=c99`, or give `-p BUILD_DIR`");
}

/* Errors in C++ that has a C file's name are better told as that. */
static bool looks_like_cxx(const lw_source *source)
{
    return g_regex_match_simple(
        "^[ \\t]*(#[ \\t]*include[ \\t]*<(iostream|vector|string|cstdio|cstdlib|cmath|algorithm)>|"
        "using[ \\t]+namespace\\b|template[ \\t]*<|namespace[ \\t]+\\w+\\s*\\{|"
        "class[ \\t]+\\w+\\s*[:{])",
        source->contents, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool looks_like_fortran(const lw_source *source)
{
    return g_regex_match_simple("^[ \\t]*(implicit[ \\t]+none|end[ \\t]+(program|subroutine|module|do))\\b",
                                source->contents, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* ---- Marking functions ---- */

static const lw_source *own_source(lw_lowering *l)
{
    return (const lw_source *)l->image->files.items[0];
}

/* An error in its head is not within a function: calls to it may then be dropped too. */
static bool contains(const lw_function *function, const compiler_error *error)
{
    const lw_range *range = function->body ? &function->body->origin.range : NULL;
    return range && error->source && range->file == &error->source->entry.file &&
           range->begin <= error->offset && error->offset < range->end;
}

static bool is_in_directive(const compiler_error *error)
{
    const char *text = error->source->contents;
    const char *line = memrchr(text, '\n', error->offset);
    return *lw_skip_blanks(line ? line : text) == '#';
}

static void mark(lw_lowering *l, lw_function_entry *entry, const compiler_error *error)
{
    const lw_diagnostic *shown = &error->shown;
    if (!entry->function.body || entry->function.error)
        return;
    entry->function.error = shown->line
                                ? lw_format(l->arena, "%s:%u: %s", shown->path, shown->line, shown->message)
                                : shown->message;
    entry->fingerprint = NULL;
}

/* Marks what ends at or after the error; in headers, order is known only by the unit's own #include lines. */
static void mark_all_after(lw_lowering *l, const compiler_error *error)
{
    uint32_t start = !error->source                   ? 0
                     : error->source == own_source(l) ? error->offset
                                                      : error->source->first_included_at;
    LW_EACH(each, l->image->functions) {
        const lw_range *range = &(*each)->function.origin.range;
        const lw_source *source = (const lw_source *)range->file;
        if (!source || (source == own_source(l) ? range->end : source->last_included_at) >= start)
            mark(l, *each, error);
    }
}

/* With a brace too many or too few, a function may seem to end before the error that it causes. */
static void mark_last_before(lw_lowering *l, const compiler_error *error)
{
    lw_function_entry *last = NULL;
    LW_EACH(each, l->image->functions) {
        const lw_range *range = &(*each)->function.origin.range;
        if ((*each)->function.body && (const lw_source *)range->file == error->source &&
            range->begin <= error->offset && (!last || range->begin > last->function.origin.range.begin))
            last = *each;
    }
    if (last)
        mark(l, last, error);
}

/* Returns whether the error reaches all later code. */
static bool mark_touched(lw_lowering *l, const compiler_error *error, bool braces_mismatch)
{
    bool is_contained = false;
    LW_EACH(each, l->image->functions)
        if (contains(&(*each)->function, error)) {
            mark(l, *each, error);
            is_contained = true;
        }
    if (braces_mismatch)
        mark_last_before(l, error);
    bool is_preprocessing =
        is_missing_header(error->shown.message) || (error->source && is_in_directive(error));
    if (!is_contained || is_preprocessing)
        mark_all_after(l, error);
    return !is_contained || is_preprocessing;
}

void lw_collect_errors(lw_lowering *l)
{
    compiler_errors errors = read_errors(l, true);
    bool lacks_brace = any_says(&errors, "expected '}'");
    bool braces_mismatch = lacks_brace || any_says(&errors, "extraneous closing brace");
    bool rest_is_marked = false;
    LW_EACH(error, errors) {
        name_error(l, error, lacks_brace);
        if (!rest_is_marked)
            rest_is_marked = mark_touched(l, error, braces_mismatch);
    }
    const char *language = !errors.count                       ? NULL
                           : looks_like_cxx(own_source(l))     ? "C++"
                           : looks_like_fortran(own_source(l)) ? "Fortran"
                                                               : NULL;
    if (language) {
        compiler_error whole = {
            .shown = lw_not_c(l->arena, l->job->path, lw_format(l->arena, "%s source", language))};
        mark_all_after(l, &whole);
        LW_PUSH(l->arena, l->image->errors, whole.shown);
        return;
    }
    /* What follows a missing header is mostly its consequence. */
    bool misses_header = false;
    LW_EACH(error, errors) {
        bool is_header = is_missing_header(error->shown.message);
        if (l->image->errors.count < MOST_ERRORS_SHOWN && (is_header || !misses_header))
            LW_PUSH(l->arena, l->image->errors, error->shown);
        misses_header |= is_header;
    }
}

void lw_report_too_deep(lw_lowering *l, const lw_origin *origin, const char *name)
{
    const lw_range *range = &origin->range;
    LW_PUSH(l->arena, l->image->errors,
            (lw_diagnostic){
                LW_ERROR_TOO_DEEP, range->file ? range->file->path : l->job->path, range->line, range->column,
                lw_format(l->arena,
                          "'%s' is nested past the limit of %d levels, statements and expressions together",
                          name, LW_MAX_DEPTH),
                too_deep_remedy});
}
