/* What the sections of a report share. Each has a file, and report.c puts them in order. */
#ifndef LW_UI_REPORT_SECTIONS_H
#define LW_UI_REPORT_SECTIONS_H

#include "session/history.h"
#include "session/standing.h"
#include "ui/graphs/graph.h"
#include "ui/report/document.h"
#include "ui/report/report.h"
#include "ui/views/glossary.h"

/* The columns that views may fill. */
enum { LW_REPORT_WIDTH = 100 };

typedef LW_VEC(const lw_run *) lw_run_list;

/* The stored runs, by what they show of the port in hand. Each pointer may be null. */
typedef struct {
    const char *source_hash, *port_hash;
    lw_history history;
    /* Of this port: the latest for each set of arguments and way of running, the latest first. */
    lw_run_list checks;
    const lw_run *failed;   /* among those, one whose results differ */
    const lw_run *verified; /* one whose results are the same; on a GPU, if there is such */
    const lw_run *timed;    /* one that verified and timed it on a GPU */
    const lw_run *other;    /* the latest that did so for another port of the same sources */
    const lw_run *charted;  /* `timed` or else `other`, with its CUPTI records */
} lw_testimony;

typedef struct {
    lw_arena *arena;
    const lw_session *session;
    const lw_plan *plan;
    const lw_port *port;
    const char *store;
    lw_tier tier;
    bool has_pictures; /* the format can hold SVG */
    lw_testimony testimony;
    lw_loops ported; /* the regions, the greatest gain first */
    lw_loops leads;  /* the loops on the host that are worth attention, the longest first */
    lw_explained explained;
    GHashTable *alignments; /* from a port's file to its lw_line_pairs */
} lw_reporter;

/* ---- report.c ---- */

/* Adds a view's page. A novice gets each new term explained, there and after a line of the report's own. */
void lw_show(lw_reporter *r, lw_block *parent, lw_page *page);
void lw_explain_line(lw_reporter *r, lw_block *parent, const lw_line *line);
/* The loop's place, as a link to its section if it has one. */
lw_line *lw_ink_loop(lw_line *line, const lw_loop *loop);
const char *lw_loop_anchor(lw_arena *arena, const lw_loop *loop);

/* ---- checks.c ---- */

bool lw_gather_testimony(lw_reporter *r, GError **error);
/* "on NVIDIA H200, with the arguments `4096 100`" */
lw_line *lw_ink_circumstances(lw_line *line, const lw_run *run);
/* One of a run's times, with the basis that the run's standing gives it. */
lw_figure lw_run_seconds(const lw_reporter *r, const lw_run *run, double seconds);
lw_figure lw_run_speedup(const lw_reporter *r, const lw_run *run);
/* lw_figures_of, but for times on the GPU that came from another port. */
lw_loop_figures lw_reported_figures(const lw_reporter *r, const lw_loop *loop);
/* Where a check of this port that gave the right results ran a region's kernels. */
typedef enum { LW_UNCHECKED, LW_CHECKED_EMULATED, LW_CHECKED_ON_GPU } lw_coverage;
lw_coverage lw_coverage_of(const lw_reporter *r, const lw_loop *loop);
/* A paragraph on how a region fared in the run that says most of this port, if there is one. */
void lw_report_region_run(const lw_reporter *r, lw_block *parent, const lw_loop *loop);
size_t lw_count_unchecked(const lw_reporter *r);
void lw_report_checks(lw_reporter *r, lw_block *section);

/* ---- remaining.c ---- */

/* Words the one thing to do first. False if nothing is left. */
bool lw_ink_next_step(const lw_reporter *r, lw_line *line);
void lw_report_remaining(lw_reporter *r, lw_block *section);

/* ---- listings.c ---- */

/* A loop's source, with what the port changes in and around it. */
void lw_list_loop(lw_reporter *r, lw_block *parent, const lw_loop *loop);
/* A fold with the code that a region has in the port's new files. */
void lw_list_kernels(lw_reporter *r, lw_block *parent, const lw_loop *loop);
/* A fold for each of the user's files that the port edits. */
void lw_list_edits(lw_reporter *r, lw_block *parent);

/* ---- summary.c, loops.c and charts.c ---- */

void lw_report_outcome(lw_reporter *r, lw_block *section);
/* Says how to read the kinds of figure that the finished document has. */
void lw_ink_legend(lw_line *line);
void lw_report_loops(lw_reporter *r, lw_block *root);
/* A graph as a picture, or drawn in text if it cannot be one. */
void lw_add_graph(lw_reporter *r, lw_block *parent, const lw_graph *graph);
void lw_report_charts(lw_reporter *r, lw_block *section);

#endif
