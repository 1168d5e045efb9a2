/* This relies on the writer's layout: a function starts at the margin, and ends at a brace there. */
#include "ui/live/kernels.h"

#include "advisors/writers/port.h"
#include "base/error.h"
#include "base/paths.h"
#include "cells/items.h"

#include <string.h>

#define COMMENT "(?:^/\\*(?:[^*]|\\*(?!/))*+\\*/\\n)?"
#define BODY ".*?^\\}[^\\n]*\\n"
#define KERNEL_HEAD "^__global__ void (?:\\w*_BOUNDS\\s+|__launch_bounds__\\([^)]*\\)\\s+)?"
#define LAUNCHER "^extern \"C\" " BODY
#define KEPT_START LW_LIVE_EDIT_MARK "%s */\n"
#define KEPT_END "/* End of that edit. */\n"

enum { MOST_GROUPS = 3 };

typedef struct {
    lw_stretch all, groups[MOST_GROUPS];
} match;

/* The first at or after `from`. */
static bool find(const char *pattern, const char *text, size_t from, match *found)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) info = NULL;
    if (!regex || !g_regex_match_full(regex, text, -1, (int)from, 0, &info, NULL))
        return false;
    for (int k = 0; found && k <= MOST_GROUPS; k++) {
        int start = 0, end = 0;
        g_match_info_fetch_pos(info, k, &start, &end);
        *(k ? &found->groups[k - 1] : &found->all) = (lw_stretch){(size_t)MAX(start, 0), (size_t)MAX(end, 0)};
    }
    return true;
}

static char *cut(lw_arena *arena, const char *text, lw_stretch stretch)
{
    return lw_format(arena, "%.*s", (int)(stretch.end - stretch.start), text + stretch.start);
}

/* The first group of the first match, or null. */
static const char *group_of(lw_arena *arena, const char *pattern, const char *text)
{
    match found;
    return find(pattern, text, 0, &found) ? cut(arena, text, found.groups[0]) : NULL;
}

/* Up to the comma or the parenthesis that ends it. */
static lw_stretch argument_at(const char *text, size_t start)
{
    size_t end = start;
    for (int depth = 0; text[end] && (depth || !strchr(",)", text[end])); end++)
        depth += (text[end] == '(') - (text[end] == ')');
    return (lw_stretch){start, end};
}

/* ---- Finding them ---- */

static const char *caveat_about(lw_arena *arena, const char *launcher)
{
    static const struct {
        const char *sign, *other_way, *setting;
    } ways[] = {
        {"lw_sweep_later<", "blocks this loop in time, by a kernel of the runtime's", "LW_SWEEPS=alone"},
        {"lw_multiply<", "makes this loop's sums by tiles or cuBLAS", "LW_PRODUCTS=loops"},
        {"lw_begin_search(", "gives this kernel lists of neighbours", "LW_PAIRS=direct"},
    };
    for (size_t k = 0; k < G_N_ELEMENTS(ways); k++)
        if (strstr(launcher, ways[k].sign))
            return lw_format(arena, "On a large input the port %s. Here it runs as it does with %s.",
                             ways[k].other_way, ways[k].setting);
    return NULL;
}

static void read_launcher(lw_arena *arena, lw_live_kernel *kernel, size_t from)
{
    const char *text = kernel->file_text;
    const char *pattern =
        lw_format(arena, "LW_LAUNCH\\(run,\\s*\"(?:[^\"\\\\]|\\\\.)*\",\\s*%s,\\s*", kernel->name);
    match launch, launcher;
    bool is_launched = find(pattern, text, from, &launch) && find(LAUNCHER, text, from, &launcher);
    while (is_launched && launcher.all.end < launch.all.start)
        is_launched = find(LAUNCHER, text, launcher.all.end, &launcher);
    const char *body = is_launched ? cut(arena, text, launcher.all) : "";
    const char *site = group_of(arena, "lw_site site =\\s*\\{\"((?:[^\"\\\\]|\\\\.)*)\"", body);
    kernel->site = site ? lw_arena_adopt(arena, g_strcompress(site), g_free) : "";
    if (!site) {
        kernel->obstacle = "no launcher starts it with LW_LAUNCH";
        return;
    }
    kernel->geometry = argument_at(text, launch.all.end);
    kernel->caveat = caveat_about(arena, body);
    if (find("lw_ready\\(run\\).*^\\s*(for|while) \\(.*LW_LAUNCH", body, 0, NULL))
        kernel->obstacle =
            "its loop takes many launches, and only their end can be compared with the original";
    else if (strstr(kernel->parameters, "lw_positions "))
        kernel->obstacle = "it only prepares a search for neighbours, and has no loop to be compared with";
    if (find("lw_(narrow_teams|teams_abreast|teams_at_tiles|grid_of_squares|single)\\(", body, 0, NULL))
        kernel->block_obstacle = "the way in which this kernel shares its loops depends on its block's shape";
}

static void read_kernels(lw_arena *arena, const char *file, const char *text, lw_live_kernels *kernels)
{
    const char *scope = group_of(arena, "^namespace (\\w+) \\{", text);
    match each = {0}, kept;
    while (scope && find(COMMENT KERNEL_HEAD "(\\w+)\\((.*?)\\)\\s*\\{" BODY, text, each.all.end, &each)) {
        lw_live_kernel kernel = {.name = cut(arena, text, each.groups[0]),
                                 .scope = scope,
                                 .file = file,
                                 .file_text = text,
                                 .parameters = cut(arena, text, each.groups[1]),
                                 .draft = each.all,
                                 .whole = each.all};
        read_launcher(arena, &kernel, each.all.end);
        if (find(lw_format(arena, "^\\Q" KEPT_START "\\E(.*?)^\\Q" KEPT_END "\\E", kernel.name), text, 0,
                 &kept)) {
            kernel.draft = kept.groups[0];
            kernel.whole = kept.all;
        }
        LW_PUSH(arena, *kernels, kernel);
    }
}

static const char *read_file(lw_arena *arena, const char *folder, const char *name, GError **error)
{
    char *text = NULL;
    return g_file_get_contents(lw_format(arena, "%s/%s", folder, name), &text, NULL, error)
               ? lw_arena_adopt(arena, text, g_free)
               : NULL;
}

static bool check_port(lw_arena *arena, const char *folder, GError **error)
{
    const char *manifest = read_file(arena, folder, "check/manifest", NULL);
    const char *target = manifest ? group_of(arena, "^target\\t([^\\n]*)", manifest) : NULL;
    if (!target)
        return lw_fail(error, "%s %s; `loopwright port -o DIR INPUT` writes a port into DIR", folder,
                       g_file_test(folder, G_FILE_TEST_EXISTS) ? "is not a port's folder" : "does not exist");
    if (!g_str_equal(target, "cuda"))
        return lw_fail(error,
                       "%s is a port for %s, and only a kernel of a CUDA port can be held; write one with "
                       "`loopwright port --target cuda`",
                       folder, target);
    const char *header = read_file(arena, folder, "runtime/lw_launch.h", NULL);
    if (!header || !strstr(header, "lw_in_blocks"))
        return lw_fail(error, "%s has the runtime of an older loopwright; run `loopwright port` again",
                       folder);
    return true;
}

bool lw_find_kernels(lw_arena *arena, const char *folder, lw_live_kernels *kernels, GError **error)
{
    if (!check_port(arena, folder, error))
        return false;
    lw_strings names = lw_names_in(arena, lw_format(arena, "%s/kernels", folder), NULL);
    LW_EACH(name, names) {
        const char *file = lw_format(arena, "kernels/%s", *name);
        const char *text = g_str_has_suffix(file, ".cu") ? read_file(arena, folder, file, error) : "";
        if (!text)
            return false;
        read_kernels(arena, file, text, kernels);
    }
    return kernels->count ||
           lw_fail(error, "%s has no kernel; `loopwright port --all` ports every loop that is safe", folder);
}

static bool answers_to(lw_arena *arena, const lw_live_kernel *kernel, const char *word)
{
    return g_str_equal(kernel->name, word) || g_str_equal(kernel->site, word) ||
           g_str_has_suffix(kernel->site, lw_format(arena, strchr(word, ':') ? "/%s" : ":%s", word));
}

const lw_live_kernel *lw_choose_kernel(lw_arena *arena, const lw_live_kernels *kernels, const char *word,
                                       GError **error)
{
    const lw_live_kernel *chosen = NULL;
    lw_strings matching = {0}, all = {0};
    LW_EACH(kernel, *kernels) {
        bool matches = !word || answers_to(arena, kernel, word);
        if (!kernel->obstacle)
            LW_PUSH(arena, all, kernel->name);
        if (!kernel->obstacle && matches)
            LW_PUSH(arena, matching, kernel->name);
        if (matches && (!chosen || chosen->obstacle))
            chosen = kernel;
    }
    const char *others = all.count ? lw_format(arena, "--kernel takes %s", lw_join(arena, &all, ", "))
                                   : "none of its kernels can be held";
    if (!chosen)
        lw_fail(error, "the port has no kernel %s; %s", word, others);
    else if (chosen->obstacle)
        lw_fail(error, "%s cannot be held: %s. Edit it in %s and run `loopwright verify`; %s", chosen->name,
                chosen->obstacle, chosen->file, others);
    else if (matching.count > 1)
        lw_fail(error, "choose a kernel with --kernel: %s", lw_join(arena, &matching, ", "));
    else
        return chosen;
    return NULL;
}

/* ---- Making files of them ---- */

const char *lw_kernel_draft(lw_arena *arena, const lw_live_kernel *kernel)
{
    return cut(arena, kernel->file_text, kernel->draft);
}

static void add_line_mark(GString *out, const char *path)
{
    g_autofree char *escaped = g_strescape(path, NULL);
    g_string_append_printf(out, "#line 1 \"%s\"\n", escaped);
}

const char *lw_attempt_source(lw_arena *arena, const lw_live_kernel *kernel, const char *draft,
                              const char *draft_path)
{
    GString *out = g_string_new("#include \"lw_attempt.cuh\"\n");
    const char *text = kernel->file_text;
    add_line_mark(out, kernel->file);
    /* What follows the kernel is of no use to it: each function is defined before its first caller. */
    const char *before = cut(arena, text, (lw_stretch){0, kernel->whole.start});
    match unused = {0};
    size_t done = 0;
    while (find(LAUNCHER "|" KERNEL_HEAD BODY, before, done, &unused)) {
        g_string_append_len(out, before + done, (gssize)(unused.all.start - done));
        for (done = unused.all.start; done < unused.all.end; done++)
            g_string_append(out, before[done] == '\n' ? "\n" : "");
    }
    g_string_append(out, before + done);
    g_string_append(out, "#include \"lw_draft.cuh\"\n");
    add_line_mark(out, draft_path);
    g_string_append_printf(out, "%s\n", draft);
    add_line_mark(out, "the launch");
    g_string_append_printf(
        out,
        "typedef void lw_as_launched(%s);\n"
        "static_assert(lw_are_one_type<lw_as_launched, decltype(%s)>::value,\n"
        "    \"the launcher is already running, so the kernel must keep its parameters' types\");\n"
        "LW_ATTEMPT_STARTS(%s)\n}\n",
        kernel->parameters, kernel->name, kernel->name);
    return lw_arena_adopt(arena, g_string_free(out, false), g_free);
}

const char *lw_file_with_edit(lw_arena *arena, const lw_live_kernel *kernel, const char *draft,
                              const unsigned block[3])
{
    const char *text = kernel->file_text, *geometry = cut(arena, text, kernel->geometry);
    match earlier;
    if (block[0] && find("\\Alw_in_blocks\\(run,\\s*", geometry, 0, &earlier))
        geometry = cut(arena, geometry, argument_at(geometry, earlier.all.end));
    if (block[0])
        geometry =
            lw_format(arena, "lw_in_blocks(run, %s, %u, %u, %u)", geometry, block[0], block[1], block[2]);
    const char *edit = !block[0] && g_str_equal(draft, lw_kernel_draft(arena, kernel))
                           ? cut(arena, text, kernel->whole)
                           : lw_format(arena, KEPT_START "%s%s" KEPT_END, kernel->name, draft,
                                       g_str_has_suffix(draft, "\n") ? "" : "\n");
    return lw_format(arena, "%s%s%s%s%s", cut(arena, text, (lw_stretch){0, kernel->whole.start}), edit,
                     cut(arena, text, (lw_stretch){kernel->whole.end, kernel->geometry.start}), geometry,
                     text + kernel->geometry.end);
}

/* ---- What their text tells ---- */

/* The names of what `text` defines, unless `other` has the very same definition. */
static void add_changed_names(lw_arena *arena, const char *text, const char *other, lw_strings *names)
{
    lw_splitter splitter = {arena, lw_string_map(arena), lw_string_map(arena), true};
    lw_items items = lw_split_cell(&splitter, text), others = lw_split_cell(&splitter, other);
    LW_EACH(item, items) {
        bool is_changed = true;
        LW_EACH(each, others)
            is_changed &= !g_str_equal((*each)->text, (*item)->text);
        for (size_t k = 0; is_changed && k < (*item)->names.count; k++)
            LW_PUSH(arena, *names, (*item)->names.items[k]);
    }
    /* A macro outlasts the function in which it is defined. */
    match macro = {0};
    while (find("^[ \\t]*#[ \\t]*(?:define|undef)[ \\t]+(\\w+)[^\\n]*\\n", text, macro.all.end, &macro))
        if (!strstr(other, cut(arena, text, macro.all)))
            LW_PUSH(arena, *names, cut(arena, text, macro.groups[0]));
}

const char *lw_leaking_name(lw_arena *arena, const lw_live_kernel *kernel, const char *draft)
{
    lw_strings names = {0};
    const char *first = lw_kernel_draft(arena, kernel);
    add_changed_names(arena, draft, first, &names);
    add_changed_names(arena, first, draft, &names);
    for (const lw_token *at = lw_tokenise(arena, kernel->file_text + kernel->whole.end, true);
         !lw_is_last(at); at++)
        if (!g_str_equal(at->spelling, kernel->name) && lw_has_name(&names, at->spelling))
            return at->spelling;
    return NULL;
}

unsigned lw_most_threads_in(lw_arena *arena, const lw_live_kernel *kernel, const char *draft)
{
    enum { OF_STRIPS = 256 }; /* see lw_points.cuh */
    const char *bounds =
        group_of(arena, lw_format(arena, "__global__([^{;]*?)\\b%s\\s*\\(", kernel->name), draft);
    const char *most =
        bounds ? group_of(arena, "__launch_bounds__\\s*\\(\\s*(\\d{1,4})\\s*[,)]", bounds) : NULL;
    if (most)
        return (unsigned)g_ascii_strtoull(most, NULL, 10);
    return bounds && strstr(bounds, "STRIP_BOUNDS") ? OF_STRIPS : 0;
}

const char *lw_row_length_in(lw_arena *arena, const lw_live_kernel *kernel, const char *array)
{
    return group_of(arena, lw_format(arena, "\\b\\Q%s\\E\\[[^\\];]*\\* (\\w+) \\+ [^\\];*]*\\]", array),
                    lw_kernel_draft(arena, kernel));
}

int lw_parameter_named(const lw_live_kernel *kernel, const char *name, bool *is_int)
{
    int place = 0, depth = 0;
    g_autofree char *pattern =
        g_strdup_printf("\\b(?:(int|unsigned|lw_pitch)|long)\\s+\\Q%s\\E\\s*(?:,|\\z)", name);
    match found;
    if (!find(pattern, kernel->parameters, 0, &found))
        return -1;
    for (const char *c = kernel->parameters; c < kernel->parameters + found.all.start; c++) {
        depth += (*c == '(' || *c == '<') - (*c == ')' || *c == '>');
        place += *c == ',' && !depth;
    }
    *is_int = found.groups[0].end > 0;
    return place;
}
