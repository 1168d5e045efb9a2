/* The user's files in a port, whatever its target: src/ has them with edits, and original/ without, both in
 * their own relative layout. */
#ifndef LW_ADVISORS_WRITERS_SOURCES_H
#define LW_ADVISORS_WRITERS_SOURCES_H

#include "advisors/writers/port.h"
#include "rewrite/edits.h"

typedef struct _GResource GResource; /* GIO's header is slow to compile */

typedef struct {
    lw_edit edit;
    const lw_line_cause *cause;
} lw_caused_edit;
typedef LW_VEC(lw_caused_edit) lw_caused_edits;

typedef struct {
    lw_arena *arena;
    const lw_program *program;
    const char *root; /* the folder, ending in a slash, that src/ and original/ stand for */
    LW_VEC(const lw_file *) files;
    GHashTable *edits; /* from a file to its lw_caused_edits */
    bool keeps_lines;  /* the program may print __LINE__, so no line may move */
} lw_sources;

lw_sources *lw_gather_sources(lw_arena *arena, const lw_program *program);
/* A file's path below src/ and original/. */
const char *lw_source_path(const lw_sources *sources, const lw_file *file);
void lw_edit_source(lw_sources *sources, const lw_file *file, lw_edit edit, const lw_line_cause *cause);

void lw_add_port_file(lw_arena *arena, lw_port *port, const char *path, const char *text);
/* Adds all that is embedded in a resource's folder, such as "/loopwright/runtime/", below `prefix`. */
void lw_add_embedded_files(lw_arena *arena, lw_port *port, GResource *resource, const char *folder,
                           const char *prefix);
/* Adds src/, original/, and sources.mk with the rules that compile them. */
bool lw_add_sources(const lw_sources *sources, lw_port *port, GError **error);

/* In editing.c. Why no writer can port the loop, or null. */
const char *lw_why_not_editable(const lw_plan *plan, const lw_loop *loop);
/* A header that two units include gives two loops for one piece of text. */
bool lw_shares_its_text(const lw_plan *plan, const lw_loop *loop);
/* Any text as a comment, at a depth of indentation, folded to the width of generated code. */
enum { LW_WIDTH = 110, LW_INDENT = 4 };
void lw_append_comment(GString *out, int depth, const char *text);

/* In manifest.c. A loop's site is its FILE:LINE, by which runs and traces name it. */
const char *lw_site_of(lw_arena *arena, const lw_loop *loop);
void lw_add_manifest(const lw_sources *sources, lw_port *port, const lw_plan *plan, const char *target,
                     bool uses_float);

/* In lines.c. Fills in the lines of a file whose text those edits made, and sorts the edits. */
void lw_trace_edits(lw_arena *arena, lw_port_file *file, lw_caused_edits *edits);

/* In compiling.c. Null if a path or a flag cannot be written in a makefile. */
const char *lw_compiling_rules(const lw_sources *sources, lw_port *port, GError **error);
/* The compiler and flags that build a unit, for people. */
const char *lw_build_line(lw_arena *arena, const lw_program *program, const lw_unit *unit);
/* If flags[*index] names a folder of headers or a file to include, returns the option, sets `*path` to that
 * place as an absolute path, and moves `*index` to the last word of the two. Otherwise null. */
const char *lw_path_option(lw_arena *arena, const lw_unit *unit, size_t *index, const char **path);

#endif
