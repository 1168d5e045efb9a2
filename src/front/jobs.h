/* From what the user names to a list of files to parse, and from each of those to an image. */
#ifndef LW_FRONT_JOBS_H
#define LW_FRONT_JOBS_H

#include "base/paths.h"
#include "front/front.h"
#include "front/image.h"

enum { LW_MAX_SOURCE_MIB = 64, LW_PARSE_SECONDS = 60 };

typedef struct {
    const char *path;      /* as it is shown */
    const char *real_path; /* absolute */
    const char *directory; /* where the compiler would run */
    const char *home;      /* loopwright's own working folder */
    const char *compiler;
    lw_strings flags;
    bool is_guess;         /* it was only found in a folder, and may be a piece that another file includes */
    lw_drafts drafts;      /* as in lw_input */
    bool is_recalled;      /* the image is from the cache */
    GBytes *image;         /* the result: a serial image, or else */
    lw_diagnostic failure; /* why there is none */
} lw_job;

typedef LW_VEC(lw_job) lw_jobs;

/* ---- inputs.c ---- */

/* Also sets the program's compiler and link flags, and adds its errors for what cannot be parsed. */
bool lw_find_jobs(lw_arena *arena, const lw_input *input, lw_program *program, lw_jobs *jobs, GError **error);
/* A path that starts at the job's folder, as the user would write it from loopwright's. */
const char *lw_shown_path(lw_arena *arena, const lw_job *job, const char *path);

/* ---- sniff.c ---- */

/* The language that a file's name stands for, if it is a source file: "C", "C++", "Fortran" ... */
const char *lw_language_of(const char *path);
/* `what` completes "this is ...". */
lw_diagnostic lw_not_c(lw_arena *arena, const char *path, const char *what);
/* Whether the file may be C. If not, sets the job's failure to what it is. */
bool lw_sniff(lw_arena *arena, lw_job *job);

/* ---- database.c ---- */

/* Appends the entries of a compile_commands.json. */
bool lw_read_database(lw_arena *arena, const char *path, lw_jobs *entries, GError **error);
/* A shell command's words, from the compiler's name on; none if it is not well quoted. */
lw_strings lw_split_command(lw_arena *arena, const char *command);

/* ---- makefile.c ---- */

/* Appends what `make` compiles in a copy of `folder`, and the libraries that it links. If make fails, that is
 * an error, and the entries are those that it came to. */
bool lw_record_make(lw_arena *arena, const char *folder, const lw_progress *progress, lw_jobs *entries,
                    lw_strings *link_flags, GError **error);

/* ---- flags.c ---- */

/* Sorts the words of a compiler's command line. Input files, and flags that name outputs, are dropped. */
void lw_sort_flags(lw_arena *arena, lw_strings words, lw_strings *compile, lw_strings *link);
/* Whether -fNAME is given, and no -fno-NAME after it. */
bool lw_is_switched_on(lw_strings flags, const char *name);
/* Those of the user's flags that change how the text is read, in clang's spelling. */
void lw_parser_flags(lw_arena *arena, lw_strings flags, bool for_target, lw_strings *out);
/* For a flag that turns directives on, one that only defines their macro; else null. */
const char *lw_macro_of_directives(const char *flag);

/* ---- workers.c ---- */

/* Gives each job that has neither its image or its failure. The arena owns the failures only. False if
 * `progress` cancels. */
bool lw_run_jobs(lw_arena *arena, lw_jobs *jobs, double seconds_each, const lw_progress *progress);

/* ---- parse.c ---- */

/* Only for a child process: it changes folder, and may crash. Null if clang would not start. */
lw_image *lw_parse(lw_arena *arena, const lw_job *job);

#endif
