/* The names and clauses of OpenMP 5.2 and OpenACC 3.3. */
#include "front/clauses.h"

#include "base/words.h"
#include "front/scan.h"

#include <string.h>

typedef enum { OMP = 1, ACC = 2, BOTH = OMP | ACC } family;

typedef struct {
    const char *words;
    family family;
    unsigned parts;
    bool combines; /* another name may follow */
} name_form;

/* A name stands before any that is a prefix of it. */
static const name_form names[] = {
    {"target enter data", OMP, LW_PART_ENTER, false},
    {"target exit data", OMP, LW_PART_EXIT, false},
    {"target data", OMP, LW_PART_DATA, false},
    {"target update", OMP, LW_PART_UPDATE, false},
    {"target", OMP, LW_PART_DEVICE, true},
    {"teams", OMP, LW_PART_TEAMS, true},
    {"distribute", OMP, LW_PART_DISTRIBUTE, true},
    {"parallel", OMP, LW_PART_THREADS, true},
    {"for", OMP, LW_PART_FOR, true},
    {"simd", OMP, LW_PART_SIMD, false},
    {"loop", BOTH, LW_PART_LOOP, false},
    {"critical", OMP, LW_PART_CRITICAL, false},
    {"atomic", BOTH, LW_PART_ATOMIC, false},
    {"ordered", OMP, LW_PART_ORDERED, false},
    {"single", OMP, LW_PART_SINGLE, false},
    {"master", OMP, LW_PART_MASTER, true},
    {"masked", OMP, LW_PART_MASTER, true},
    {"barrier", OMP, LW_PART_BARRIER, false},
    {"threadprivate", OMP, LW_PART_THREADPRIVATE, false},
    {"requires", OMP, LW_PART_REQUIRES, false},
    {"declare target", OMP, LW_PART_DECLARE, false},
    {"begin declare target", OMP, LW_PART_DECLARE, false},
    {"end declare target", OMP, LW_PART_INERT, false},
    {"declare mapper", OMP, LW_PART_OTHER, false},
    {"parallel", ACC, LW_PART_DEVICE | LW_PART_TEAMS, true},
    {"kernels", ACC, LW_PART_DEVICE | LW_PART_KERNELS, true},
    {"serial", ACC, LW_PART_DEVICE, true},
    {"data", ACC, LW_PART_DATA, false},
    {"enter data", ACC, LW_PART_ENTER, false},
    {"exit data", ACC, LW_PART_EXIT, false},
    {"update", ACC, LW_PART_UPDATE, false},
    {"wait", ACC, LW_PART_WAIT, false},
    {"declare", ACC, LW_PART_DECLARE, false},
    {"host_data", ACC, LW_PART_OTHER_BLOCK, false},
};

/* Directives whose clauses are not read. */
static const struct {
    const char *words;
    family family;
    lw_part part;
} unread[] = {
    {"task taskloop taskgroup sections section scope metadirective dispatch tile unroll", OMP,
     LW_PART_OTHER_BLOCK},
    {"cancel cancellation scan depobj interop", OMP, LW_PART_OTHER},
    {"flush taskwait taskyield declare begin end allocate assume assumes nothing error", OMP, LW_PART_INERT},
    {"routine cache init shutdown set", ACC, LW_PART_INERT},
};

enum { IN = LW_MOVES_IN, OUT = LW_MOVES_OUT };

static const struct {
    const char *words;
    family family;
    lw_clause_kind kind;
    unsigned motion;
} clauses[] = {
    {"if collapse", BOTH, LW_CLAUSE_VALUE, 0},
    {"safelen num_threads num_teams", OMP, LW_CLAUSE_VALUE, 0},
    {"num_gangs", ACC, LW_CLAUSE_VALUE, 0},
    {"shared", OMP, LW_CLAUSE_SHARED, 0},
    {"private", BOTH, LW_CLAUSE_PRIVATE, 0},
    {"threadprivate", OMP, LW_CLAUSE_PRIVATE, 0},
    {"firstprivate", BOTH, LW_CLAUSE_FIRSTPRIVATE, 0},
    {"lastprivate", OMP, LW_CLAUSE_LASTPRIVATE, 0},
    {"linear", OMP, LW_CLAUSE_LINEAR, 0},
    {"reduction", BOTH, LW_CLAUSE_REDUCTION, 0},
    {"map", OMP, LW_CLAUSE_DATA, IN | OUT},
    {"to enter", OMP, LW_CLAUSE_DATA, IN},
    {"from", OMP, LW_CLAUSE_DATA, OUT},
    {"copy pcopy present_or_copy", ACC, LW_CLAUSE_DATA, IN | OUT},
    {"copyin pcopyin present_or_copyin device", ACC, LW_CLAUSE_DATA, IN},
    {"copyout pcopyout present_or_copyout self host", ACC, LW_CLAUSE_DATA, OUT},
    {"create pcreate present_or_create delete device_resident", ACC, LW_CLAUSE_DATA, 0},
    {"present", ACC, LW_CLAUSE_DATA, LW_MUST_BE_PRESENT},
    {"deviceptr no_create link use_device", ACC, LW_CLAUSE_DEVICE_POINTER, 0},
    {"is_device_ptr has_device_addr use_device_ptr use_device_addr link", OMP, LW_CLAUSE_DEVICE_POINTER, 0},
    {"default read write update capture bind device_type", BOTH, LW_CLAUSE_OTHER, 0},
    {"schedule dist_schedule nowait ordered order simdlen aligned nontemporal proc_bind copyin copyprivate "
     "device defaultmap depend doacross thread_limit allocate in_reduction uses_allocators hint filter "
     "threads "
     "simd critical compare fail weak seq_cst acq_rel acquire release relaxed indirect unified_address "
     "unified_shared_memory reverse_offload dynamic_allocators atomic_default_mem_order",
     OMP, LW_CLAUSE_OTHER, 0},
    {"gang worker vector seq auto independent tile async wait num_workers vector_length if_present finalize "
     "attach detach dtype",
     ACC, LW_CLAUSE_OTHER, 0},
};

typedef struct {
    lw_scope scope;
    lw_arena *arena;
    lw_directive *directive;
    family family;
    const char *at;
} reader;

static char *text_of(lw_arena *arena, const char *start, const char *end)
{
    return g_strstrip(lw_format(arena, "%.*s", (int)(end - start), start));
}

static bool has_word(const char *words, const char *word)
{
    for (const char *at = lw_skip_blanks(words); *at; at = lw_skip_blanks(lw_skip_token(at)))
        if (lw_token_is(at, word))
            return true;
    return false;
}

static void add_words(lw_arena *arena, lw_strings *list, const char *words)
{
    for (const char *at = words; *at; at = lw_skip_blanks(lw_skip_token(at)))
        LW_PUSH(arena, *list, text_of(arena, at, lw_skip_token(at)));
}

static void note_fault(reader *r, bool is_wrong, const char *fault)
{
    if (r->directive->fault && (r->directive->is_wrong || !is_wrong))
        return;
    r->directive->fault = fault;
    r->directive->is_wrong = is_wrong;
}

/* A word that is near no known one may be a vendor's, or a later standard's. */
static void note_unknown_word(reader *r, const char *word, const char *what)
{
    lw_strings known = {0};
    bool is_of_other_family = false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i].family & r->family)
            add_words(r->arena, &known, names[i].words);
    for (size_t i = 0; i < G_N_ELEMENTS(unread); i++)
        if (unread[i].family & r->family)
            add_words(r->arena, &known, unread[i].words);
    for (size_t i = 0; i < G_N_ELEMENTS(clauses); i++)
        if (clauses[i].family & r->family)
            add_words(r->arena, &known, clauses[i].words);
        else
            is_of_other_family |= has_word(clauses[i].words, word);
    const char *nearest = *word && !is_of_other_family ? lw_nearest_word(word, &known) : NULL;
    bool suggests = nearest && !g_str_equal(nearest, word);
    note_fault(r, nearest || is_of_other_family || !g_ascii_isalpha(*word),
               lw_format(r->arena, "`%s` is not %s of %s%s%s%s", word, what,
                         r->family == ACC ? "OpenACC" : "OpenMP", suggests ? "; did you mean `" : ".",
                         suggests ? nearest : "", suggests ? "`?" : ""));
}

/* ---- Clauses ---- */

/* The first `mark` outside all brackets and conditionals, or the text's end. */
static const char *find_outermost(const char *text, char mark)
{
    int depth = 0, questions = 0;
    for (; *text && (depth || *text != mark || (mark == ':' && questions)); text++) {
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
        questions += depth ? 0 : (*text == '?') - (*text == ':' && questions);
    }
    return text;
}

static void read_map_type(reader *r, lw_clause *clause)
{
    static const struct {
        const char *word;
        unsigned motion;
    } types[] = {{"to", IN},   {"from", OUT},  {"tofrom", IN | OUT},
                 {"alloc", 0}, {"release", 0}, {"delete", LW_DELETES}};
    bool is_known = !*clause->modifier;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (has_word(clause->modifier, types[i].word)) {
            clause->motion = types[i].motion;
            is_known = true;
        }
    clause->motion |= has_word(clause->modifier, "always") ? LW_MOVES_ALWAYS : 0;
    clause->motion |= has_word(clause->modifier, "present") ? LW_MUST_BE_PRESENT : 0;
    if (!is_known && clause->motion == (IN | OUT))
        note_fault(r, !strchr(clause->modifier, '(') && !has_word(clause->modifier, "close"),
                   lw_format(r->arena,
                             "`%s` is not a map type; those are to, from, tofrom, alloc, release and delete.",
                             clause->modifier));
}

static void read_list(reader *r, lw_clause *clause)
{
    const char *list = clause->argument, *colon = find_outermost(list, ':');
    if (*colon && clause->kind == LW_CLAUSE_LINEAR) {
        list = text_of(r->arena, list, colon);
    } else if (*colon) {
        clause->modifier = text_of(r->arena, list, colon);
        list = colon + 1;
    }
    if (clause->kind == LW_CLAUSE_REDUCTION && !*clause->modifier)
        note_fault(r, true, "A reduction needs an operator and a colon, as in `reduction(+:sum)`.");
    if (g_str_equal(clause->name, "map"))
        read_map_type(r, clause);
    for (const char *end = NULL; !end || *end; list = end + 1) {
        end = find_outermost(list, ',');
        lw_item item = lw_parse_item(&r->scope, text_of(r->arena, list, end));
        /* Functions are declared for the device in the same lists as variables. */
        if (item.var)
            LW_PUSH(r->arena, clause->items, item);
        else if (!*item.text)
            note_fault(r, true, lw_format(r->arena, "The list of `%s` lacks a variable.", clause->name));
        else if (!(r->directive->parts & LW_PART_DECLARE))
            note_fault(r, false,
                       lw_format(r->arena, "`%s` in `%s` names no variable that is known here.", item.text,
                                 clause->name));
    }
}

static lw_clause take_argument(reader *r, const char *name)
{
    lw_clause clause = {.name = name, .argument = "", .modifier = ""};
    const char *open = lw_skip_blanks(r->at);
    if (*open == '(') {
        const char *close = find_outermost(open + 1, ')');
        if (!*close)
            note_fault(r, true, lw_format(r->arena, "The brackets after `%s` are not closed.", name));
        clause.argument = text_of(r->arena, open + 1, close);
        r->at = close + (*close != 0);
    }
    return clause;
}

static void read_clause(reader *r, const char *name)
{
    lw_clause clause = take_argument(r, name);
    size_t i = 0;
    while (i < G_N_ELEMENTS(clauses) &&
           !((clauses[i].family & r->family) && has_word(clauses[i].words, name)))
        i++;
    if (i == G_N_ELEMENTS(clauses)) {
        note_unknown_word(r, name, "a clause");
        return;
    }
    bool is_condition = g_str_equal(name, "self") && !(r->directive->parts & LW_PART_UPDATE);
    clause.kind = is_condition ? LW_CLAUSE_OTHER : clauses[i].kind;
    clause.motion = clauses[i].motion;
    if (clause.kind == LW_CLAUSE_VALUE) {
        const char *colon = find_outermost(clause.argument, ':');
        clause.modifier = *colon ? text_of(r->arena, clause.argument, colon) : "";
        clause.value = lw_parse_clause_value(&r->scope, *colon ? colon + 1 : clause.argument);
        if (!clause.value)
            note_fault(r, true, lw_format(r->arena, "`%s` needs a value in parentheses.", name));
    } else if (clause.kind != LW_CLAUSE_OTHER)
        read_list(r, &clause);
    LW_PUSH(r->arena, r->directive->clauses, clause);
}

static const char *take_token(reader *r)
{
    const char *start = lw_skip_blanks(r->at);
    r->at = lw_skip_token(start);
    return text_of(r->arena, start, r->at);
}

static void read_clauses(reader *r)
{
    unsigned parts = r->directive->parts;
    if (*lw_skip_blanks(r->at) == '(' &&
        (parts & (LW_PART_CRITICAL | LW_PART_THREADPRIVATE | LW_PART_DECLARE | LW_PART_WAIT)))
        read_clause(r, parts & LW_PART_CRITICAL  ? "critical"
                       : parts & LW_PART_DECLARE ? "to"
                       : parts & LW_PART_WAIT    ? "wait"
                                                 : "threadprivate");
    for (const char *word = take_token(r); *word; word = take_token(r))
        if (*word != ',')
            read_clause(r, word);
}

/* ---- Names ---- */

static bool take_words(reader *r, const char *words)
{
    const char *at = r->at;
    for (; *words; words = lw_skip_blanks(lw_skip_token(words))) {
        at = lw_skip_blanks(at);
        if (!lw_token_is(at, text_of(r->arena, words, lw_skip_token(words))))
            return false;
        at = lw_skip_token(at);
    }
    r->at = at;
    return true;
}

static const name_form *take_name(reader *r)
{
    unsigned may_follow = LW_PARTS_OF_LOOPS | LW_PART_TEAMS | LW_PART_THREADS | LW_PART_MASTER;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if ((names[i].family & r->family) && (!r->directive->parts || !(names[i].parts & ~may_follow)) &&
            take_words(r, names[i].words))
            return &names[i];
    return NULL;
}

static void add_to_name(reader *r, const char *words, unsigned parts)
{
    r->directive->name = lw_format(r->arena, "%s %s", r->directive->name, words);
    r->directive->parts |= parts;
}

/* Returns whether its clauses are to be read. */
static bool read_name(reader *r)
{
    for (const name_form *form = take_name(r); form; form = take_name(r)) {
        add_to_name(r, form->words, form->parts);
        if (!form->combines)
            return true;
    }
    const char *clauses_start = r->at, *word = take_token(r);
    for (size_t i = 0; i < G_N_ELEMENTS(unread); i++)
        if (unread[i].family == r->family && has_word(unread[i].words, word) &&
            (!r->directive->parts || g_str_equal(word, "sections") || g_str_equal(word, "taskloop"))) {
            add_to_name(r, word, unread[i].part);
            return false;
        }
    r->at = clauses_start;
    if (!r->directive->parts)
        note_unknown_word(r, word, "a directive");
    return r->directive->parts != 0;
}

static const char slips_for_omp[] = "OMP opm mop pmo openmp OpenMP opmp ompp";
static const char slips_for_acc[] = "ACC cac openacc OpenACC accc";

bool lw_looks_like_directive(const char *text)
{
    text = lw_skip_blanks(text);
    g_autofree char *word = g_strndup(text, (size_t)(lw_skip_token(text) - text));
    return has_word("omp acc", word) || has_word(slips_for_omp, word) || has_word(slips_for_acc, word) ||
           g_str_has_prefix(text, "parallel for") || g_str_has_prefix(text, "parallel loop");
}

void lw_parse_directive(lw_arena *arena, const lw_program *program, lw_directive *directive, const char *text)
{
    reader r = {{arena, program, directive}, arena, directive, .at = text};
    directive->name = take_token(&r);
    directive->is_openacc = g_str_equal(directive->name, "acc") || has_word(slips_for_acc, directive->name);
    r.family = directive->is_openacc ? ACC : OMP;
    if (!has_word("omp acc", directive->name))
        note_fault(&r, true,
                   lw_format(arena, "Compilers ignore `#pragma %s`: a directive starts with `omp` or `acc`.",
                             directive->name));
    else if (read_name(&r))
        read_clauses(&r);
    if ((directive->parts & LW_PART_ORDERED) &&
        (lw_clause_named(directive, "depend") || lw_clause_named(directive, "doacross")))
        directive->parts = LW_PART_OTHER;
}

/* ---- Steering ---- */

bool lw_looks_like_steering(const char *text)
{
    text = lw_skip_blanks(text);
    g_autofree char *word = g_strndup(text, (size_t)(lw_skip_token(text) - text));
    return has_word("lw mint LW Lw wl loopwright Mint MINT", word);
}

/* A setting's name may have hyphens, as `time-blocks` does. */
static const char *take_setting(reader *r)
{
    const char *start = lw_skip_blanks(r->at);
    r->at = lw_skip_token(start);
    while (g_ascii_isalpha(*start) && *r->at == '-' && g_ascii_isalpha(r->at[1]))
        r->at = lw_skip_token(r->at + 1);
    return text_of(r->arena, start, r->at);
}

void lw_parse_steering(lw_arena *arena, const lw_program *program, lw_directive *directive, const char *text)
{
    reader r = {{arena, program, directive}, arena, directive, .at = text};
    directive->name = take_token(&r);
    for (const char *word = take_setting(&r); *word; word = take_setting(&r))
        if (*word != ',')
            LW_PUSH(arena, directive->clauses, take_argument(&r, word));
    if (!has_word("lw mint", directive->name))
        note_fault(&r, true,
                   lw_format(arena, "`#pragma %s` should begin with `lw` or `mint`.", directive->name));
    else if (!directive->clauses.count)
        note_fault(&r, true, "This directive says nothing.");
}
