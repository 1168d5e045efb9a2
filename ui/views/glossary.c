#include "ui/views/glossary.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *pattern; /* a regular expression for the words that use it */
    const char *meaning;
} term;

/* A meaning may use only the terms above it. */
static const term terms[] = {
    {"iteration", "iterations?", "one pass through a loop's body"},
    {"CPU", "CPU", "the ordinary processor, which runs your program now"},
    {"GPU", "GPU", "a second processor, with its own memory, that does thousands of small jobs at once"},
    {"host", "host", "the CPU and its memory"},
    {"device", "device", "the GPU and its memory"},
    {"port", "port(s|ed|ing)?", "a copy of your program in which some loops run on the GPU"},
    {"thread", "threads?", "one of many workers that run at once, each on its own iterations"},
    {"kernel", "kernels?", "a loop rewritten as a function that the GPU's threads run"},
    {"launch", "launch(es|ed|ing)?", "the CPU's order to the GPU to start a kernel"},
    {"transfer", "transfers?", "a copy of data between the CPU's memory and the GPU's"},
    {"start-up", "start-up", "the time that the GPU needs to get ready, once in each run"},
    {"verdict", "verdicts?", "loopwright's answer to whether a loop's iterations may run at once"},
    {"dependence", "dependences?", "two iterations use the same place, and at least one changes it"},
    {"witness", "witness(es)?", "two iterations that show why a loop must keep its order"},
    {"reduction", "reductions?", "many values gathered into one, such as a sum"},
    {"guard", "guards?", "a quick test before a loop; if it fails, your own loop runs instead"},
    {"atomic", "atomic(s|ally)?", "done in one step, which no other thread can interrupt"},
    {"subscript", "subscripts?", "what stands between [ and ]"},
    {"rounding", "rounding", "the tiny error of each floating-point operation, in the last digits"},
    {"speed-up", "speed-ups?", "the old time divided by the new; 2x is twice as fast"},
    {"profile", "profil(e|ed|ing)", "a run of your program that times each loop"},
    {"emulation", "emulat(ion|ed)", "running the GPU's code on the CPU, to check it where there is no GPU"},
    {"mapping", "mappings?", "which thread runs which iterations"},
    {"warp", "warps?", "32 threads that the GPU moves in step"},
    {"coalescing", "coalesc(ing|ed)",
     "neighbouring threads use neighbouring memory, so one fetch serves many"},
    {"occupancy", "occupancy", "how many threads the GPU holds at once, as a share of the most that it can"},
    {"bandwidth", "bandwidth", "the bytes that memory can deliver in a second"},
    {"roofline", "roofline", "a chart of whether memory or arithmetic limits a kernel"},
    {"CUDA", "CUDA", "NVIDIA's language for GPUs, much like C"},
};
G_STATIC_ASSERT(G_N_ELEMENTS(terms) <= 64);

/* Whole words only, and none that is part of a name, a path or a command. */
static const GRegex *regex_for(size_t index)
{
    static GRegex *compiled[G_N_ELEMENTS(terms)];
    if (g_once_init_enter(&compiled[index])) {
        g_autofree char *pattern =
            g_strdup_printf("(?<![\\w/.>`[-])(?<!loopwright )(%s)(?![\\w/([-]|\\.\\w)", terms[index].pattern);
        g_once_init_leave(&compiled[index], g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL));
    }
    return compiled[index];
}

static void define_terms_in(lw_page *page, const char *text, int indent, lw_explained *explained)
{
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
        uint64_t bit = UINT64_C(1) << i;
        if (explained->terms & bit || !g_regex_match(regex_for(i), text, 0, NULL))
            continue;
        explained->terms |= bit;
        lw_page_say(page, LW_STYLE_FAINT, "%*s(%s: %s)", indent, "", terms[i].name, terms[i].meaning);
        define_terms_in(page, terms[i].meaning, indent, explained);
    }
}

static bool is_prose(const lw_paragraph *paragraph)
{
    return !paragraph->is_verbatim && paragraph->style != LW_STYLE_CODE &&
           paragraph->style != LW_STYLE_HEADING;
}

/* The text without its pieces of code, where a variable may be named like a term. */
static const char *words_of(lw_arena *arena, const lw_paragraph *paragraph)
{
    char *words = lw_strdup(arena, paragraph->text);
    LW_EACH(span, paragraph->spans)
        if (span->style == LW_STYLE_CODE)
            memset(words + span->start, ' ', span->end - span->start);
    return words;
}

void lw_explain_terms(lw_page *page, lw_explained *explained)
{
    lw_explained none = {0};
    lw_page bare = *page;
    memset(&page->paragraphs, 0, sizeof page->paragraphs);
    LW_EACH(paragraph, bare.paragraphs) {
        LW_PUSH(page->arena, page->paragraphs, *paragraph);
        if (is_prose(paragraph))
            define_terms_in(page, words_of(page->arena, paragraph), (int)strspn(paragraph->text, " ") + 2,
                            explained ? explained : &none);
    }
}

void lw_describe_glossary(lw_page *page)
{
    lw_page_heading(page, "Terms");
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++)
        lw_page_say(page, LW_STYLE_PLAIN, "  %s: %s.", terms[i].name, terms[i].meaning);
}
