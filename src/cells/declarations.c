/* Finds where a declaration ends, what it names, and how other cells must declare that. */
#include "cells/items.h"

#include <string.h>

static const char with_arguments[] =
    "__attribute__ __launch_bounds__ __align__ alignas _Alignas __typeof__ typeof "
    "decltype __cluster_dims__ __maxnreg__";
static const char qualifiers[] =
    "const volatile restrict __restrict__ __restrict static extern inline register "
    "constexpr typedef typename __forceinline__ __noinline__ _Noreturn _Atomic "
    "_Thread_local thread_local __thread __extension__ __global__ __device__ "
    "__host__ __constant__ __managed__ __shared__ complex";
static const char tag_words[] = "struct union enum class";
static const char on_device[] = "__device__ __constant__ __managed__ __shared__";

static const lw_token *past_name(const lw_token *at)
{
    for (at = lw_past_angles(lw_past(at)); lw_spelled(at, "::");)
        at = lw_past_angles(lw_past(at + 1 + lw_spelled(at + 1, "~")));
    return at;
}

bool lw_starts_declaration(const lw_token *token)
{
    if (!lw_is_word(token) ||
        lw_spelled(token, "if else for while do switch return goto new delete throw sizeof try"))
        return false;
    if (lw_is_basic_type(token) || lw_spelled(token, qualifiers) || lw_spelled(token, tag_words) ||
        lw_spelled(token, with_arguments) ||
        lw_spelled(token, "auto template namespace using static_assert _Static_assert"))
        return true;
    const lw_token *at = past_name(token);
    if (lw_spelled(at, "(")) {
        bool is_pointer = lw_spelled(at + 1, "*") && lw_is_word(at + 2) && lw_spelled(at + 3, ")");
        bool has_no_type = at > token + 1 || lw_spelled(token, "main");
        return (is_pointer && lw_spelled(at + 4, "( [")) || (has_no_type && lw_spelled(lw_past(at), "{ :"));
    }
    if (lw_is_word(at))
        return true;
    const lw_token *name = at;
    while (lw_spelled(name, "* & const restrict __restrict__"))
        name++;
    return name > at && lw_is_word(name) &&
           (lw_spelled(name + 1, "= ; , [ ::") || lw_spelled(name, "operator") ||
            (lw_spelled(name + 1, "(") && !lw_is_last(lw_past(name + 1))));
}

/* The words before the first declarator. */
typedef struct {
    const lw_token *first, *end;
    const lw_token *keyword, *tag, *body; /* of a struct or its like; each may be null */
} specifiers;

static const lw_token *past_attributes(const lw_token *at)
{
    while (lw_spelled(at, with_arguments))
        at = lw_past(at + 1);
    return at;
}

static const lw_token *read_tagged(specifiers *words, const lw_token *at)
{
    words->keyword = at;
    at = past_attributes(at + 1 + lw_spelled(at + 1, "class struct"));
    if (lw_is_word(at)) {
        words->tag = at;
        at = past_name(at);
    }
    if (lw_spelled(at, ": final"))
        while (!lw_is_last(at) && !lw_spelled(at, "{ ;"))
            at++;
    if (!lw_spelled(at, "{"))
        return at;
    words->body = at;
    return lw_past(at);
}

static specifiers read_specifiers(const lw_token *first)
{
    specifiers words = {.first = first};
    const lw_token *at = first;
    for (bool has_type = false;;) {
        if (lw_spelled(at, "template")) {
            at = lw_past_angles(at + 1);
        } else if (lw_spelled(at, with_arguments)) {
            has_type |= lw_spelled(at, "__typeof__ typeof decltype");
            at = lw_past(at + 1);
        } else if (lw_spelled(at, qualifiers) || lw_spelled(at, "\"C\"")) {
            at++;
        } else if (lw_spelled(at, tag_words)) {
            at = read_tagged(&words, at);
            has_type = true;
        } else if (!lw_is_word(at) || lw_spelled(at, "operator")) {
            break;
        } else {
            /* A type, or a macro that stands for a qualifier, unless it must be the declarator. */
            const lw_token *next = past_name(at);
            bool goes_on = (lw_is_word(next) && !lw_spelled(next, with_arguments)) || lw_spelled(next, "* &");
            bool is_keyword = lw_is_basic_type(at) && !g_str_has_suffix(at->spelling, "_t");
            if (!goes_on && !is_keyword &&
                (has_type || (lw_spelled(next, "(") && !lw_spelled(next + 1, "*"))))
                break;
            at = next;
            has_type = true;
        }
    }
    words.end = at;
    return words;
}

static bool has(const specifiers *words, const char *spellings)
{
    return lw_seek(words->first, words->end, spellings) < words->end;
}

/* The text, with spaces in place of some of the specifiers, so that columns stay. */
static char *without(lw_arena *arena, const specifiers *words, const lw_token *end, const char *spellings)
{
    char *text = lw_text_between(arena, words->first, end);
    for (const lw_token *at = words->first; at < words->end && at < end; at = lw_past(at))
        if (lw_spelled(at, spellings))
            memset(text + (at->begin - words->first->begin), ' ', (size_t)(at->end - at->begin));
    return text;
}

typedef struct {
    const lw_token *first, *name, *initialiser, *end;
    bool is_function;
} declarator;

/* In C++, `T x(a * b)` declares a function only if `a` is a type. */
static bool holds_parameters(const lw_splitter *splitter, const lw_token *open)
{
    const lw_token *at = open + 1;
    if (!splitter->is_cuda || lw_spelled(at, ") .") || lw_spelled(at, qualifiers) ||
        lw_spelled(at, tag_words) || lw_spelled(lw_past(open), "{ const noexcept -> :"))
        return true;
    const lw_token *next = past_name(at);
    if (lw_is_basic_type(at) || g_hash_table_contains(splitter->types, at->spelling) ||
        lw_spelled(at, "dim3"))
        return !lw_spelled(next, "( {");
    return lw_is_word(at) && !lw_spelled(at, "new sizeof") &&
           (lw_is_word(next) || (lw_spelled(next, "* &") && lw_spelled(next + 1, ", ) *")) ||
            (lw_spelled(next, "* &") && lw_spelled(next - 1, ">")));
}

static declarator read_declarator(const lw_splitter *splitter, const lw_token *first)
{
    declarator found = {.first = first};
    const lw_token *at = first;
    int depth = 0;
    for (; lw_spelled(at, "* & (") || lw_spelled(at, qualifiers); at = past_attributes(at + 1))
        depth += lw_spelled(at, "(");
    found.name = at;
    if (lw_spelled(at, "operator"))
        for (at = lw_past(at + 1); !lw_is_last(at) && !lw_spelled(at, "( ;");)
            at++;
    else if (lw_is_word(at))
        at = past_name(at);
    found.is_function = lw_spelled(at, "(") && holds_parameters(splitter, at);
    if (found.is_function || depth || !lw_spelled(at, "("))
        for (; !lw_is_last(at) && !lw_spelled(at, "= ; {") && (found.is_function || !lw_spelled(at, ","));)
            at = lw_past(at);
    found.initialiser = at;
    if (!found.is_function || !lw_spelled(at, "{"))
        while (!lw_is_last(at) && !lw_spelled(at, ", ;"))
            at = splitter->is_cuda && lw_is_word(at) && lw_spelled(past_name(at), "( {") ? past_name(at)
                                                                                         : lw_past(at);
    found.end = at;
    return found;
}

static const lw_token *add_function(lw_splitter *splitter, lw_items *items, const specifiers *words,
                                    const declarator *head)
{
    lw_arena *arena = splitter->arena;
    bool has_body = lw_spelled(head->end, "{");
    const lw_token *end = head->end;
    while (!lw_is_last(end) && !lw_spelled(end, "{ ;"))
        end = lw_past(end);
    end = lw_past(end);
    lw_item *item =
        lw_add_item(splitter, items, has_body ? LW_ITEM_FUNCTION : LW_ITEM_PROTOTYPE, words->first, end);
    item->extends =
        lw_spelled(head->name, "operator") || lw_spelled(lw_past_angles(lw_past(head->name)), "::");
    if (!item->extends)
        LW_PUSH(arena, item->names, head->name->spelling);
    if (has(words, "constexpr"))
        g_hash_table_add(splitter->constants, (char *)head->name->spelling);
    if (item->extends || has(words, "template constexpr auto __global__ __device__")) {
        item->kind = has_body ? LW_ITEM_REPEATED : LW_ITEM_PROTOTYPE;
        return end;
    }
    item->has_c_linkage = !splitter->is_cuda || has(words, "\"C\"");
    item->code = without(arena, words, end, "static inline __forceinline__ extern \"C\"");
    item->declaration =
        without(arena, words, head->initialiser, "static inline __forceinline__ extern \"C\"");
    return end;
}

static void add_type_names(lw_splitter *splitter, lw_item *item, const specifiers *words)
{
    if (words->tag && words->body) {
        LW_PUSH(splitter->arena, item->tags, words->tag->spelling);
        g_hash_table_add(splitter->types, (char *)words->tag->spelling);
    }
    if (!words->body || !lw_spelled(words->keyword, "enum"))
        return;
    for (const lw_token *at = words->body + 1, *end = lw_past(words->body); at < end;
         at = lw_seek(at, end, ",") + 1)
        if (lw_is_word(at)) {
            LW_PUSH(splitter->arena, item->names, at->spelling);
            g_hash_table_add(splitter->constants, (char *)at->spelling);
        }
}

/* The type of the variables. One that is defined on the spot becomes an item of its own. */
static const char *variables_type(lw_splitter *splitter, lw_items *items, const specifiers *words)
{
    lw_arena *arena = splitter->arena;
    if (!words->body)
        return without(arena, words, words->end, "static extern register inline");
    const char *tag =
        words->tag ? words->tag->spelling : lw_format(arena, "type_of_%s", words->end->spelling);
    lw_item *type = lw_add_item(splitter, items, LW_ITEM_REPEATED, words->keyword, lw_past(words->body));
    type->text = type->code = type->declaration =
        words->tag ? lw_format(arena, "%s;", type->text)
                   : lw_format(arena, "%s %s %s;", words->keyword->spelling, tag,
                               lw_text_between(arena, words->body, lw_past(words->body)));
    add_type_names(splitter, type, words);
    if (!words->tag)
        LW_PUSH(arena, type->tags, tag);
    return lw_format(arena, "%s%s %s", has(words, "const") ? "const " : "", words->keyword->spelling, tag);
}

bool lw_is_constant(const lw_splitter *splitter, const lw_token *first, const lw_token *end,
                    const lw_strings *parameters)
{
    for (const lw_token *at = first; at < end; at++) {
        if (!lw_is_word(at) || lw_is_basic_type(at) ||
            lw_spelled(at, "sizeof true false struct static_cast") || lw_has_name(parameters, at->spelling) ||
            g_hash_table_contains(splitter->types, at->spelling))
            continue;
        /* A header's constants, such as INT_MAX, are known only by their capitals. */
        void *known = NULL;
        if (g_hash_table_lookup_extended(splitter->constants, at->spelling, NULL, &known)
                ? !known
                : !g_ascii_isupper(*at->spelling) || lw_spelled(at + 1, "("))
            return false;
    }
    return true;
}

static bool is_constant(const lw_splitter *splitter, const specifiers *words, const declarator *one)
{
    if (has(words, "constexpr") || (has(words, "auto") && lw_spelled(lw_past(one->initialiser), "[")))
        return true;
    if (!has(words, "const") || one->name > one->first || one->initialiser == one->end)
        return false;
    return lw_is_constant(splitter, one->initialiser, one->end, &(lw_strings){0});
}

static bool is_plain_c(lw_arena *arena, const char *type, const declarator *one)
{
    for (const lw_token *at = lw_tokenise(arena, type, false); !lw_is_last(at); at++)
        if (!lw_spelled(at, "const volatile") &&
            (!lw_is_basic_type(at) || g_str_has_prefix(at->spelling, "cu")))
            return false;
    return lw_seek(one->first, one->name, "&") == one->name;
}

static void describe_constant(lw_splitter *splitter, lw_item *item, const char *type, const declarator *one)
{
    lw_arena *arena = splitter->arena;
    item->kind = LW_ITEM_REPEATED;
    item->hides_from_c |= splitter->is_cuda && !lw_spelled(one->initialiser, "=");
    g_hash_table_add(splitter->constants, (char *)one->name->spelling);
    /* In C, only an enumerator may be the size of a global array. */
    if (!splitter->is_cuda && one->initialiser == one->name + 1 &&
        g_regex_match_simple("^\\s*(const\\s+int|int\\s+const)$", type, G_REGEX_RAW, 0))
        item->code = lw_format(arena, "enum { %s = (int)(%s) };", one->name->spelling, item->initialiser + 1);
    else
        item->code = lw_format(arena, "static %s", item->text);
    item->declaration = item->text = item->code;
}

static void add_variable(lw_splitter *splitter, lw_items *items, const specifiers *words, const char *type,
                         const declarator *one)
{
    lw_arena *arena = splitter->arena;
    const char *name = one->name->spelling;
    lw_item *item = lw_add_item(splitter, items, LW_ITEM_VARIABLE, one->first, one->end);
    LW_PUSH(arena, item->names, name);
    item->text = item->code = lw_format(arena, "%s %s;", type + strspn(type, " "), item->text);
    item->initialiser = lw_text_between(arena, one->initialiser, one->end);
    item->initialiser_start = one->initialiser;
    item->hides_from_c = splitter->is_cuda && !is_plain_c(arena, type, one);
    g_hash_table_insert(splitter->constants, (char *)name, NULL);
    g_hash_table_remove(splitter->types, name);
    const char *value = item->initialiser + (*item->initialiser == '=');
    if (is_constant(splitter, words, one))
        describe_constant(splitter, item, type, one);
    else if (has(words, "auto"))
        item->declaration = lw_format(arena, "std::decay_t<decltype(%s)> %s%s", value,
                                      lw_spelled(one->first, "&") ? "&" : "", name);
    else if (lw_spelled(one->name + 1, "[") && lw_spelled(one->name + 2, "]") && *value)
        item->declaration = lw_format(arena,
                                      lw_spelled(one->initialiser + 1, "{") || *item->initialiser == '{'
                                          ? "__typeof__((%s %s%s)%s) %s"
                                          : "__typeof__((%s %s%s){%s}) %s",
                                      type, lw_text_between(arena, one->first, one->name),
                                      lw_text_between(arena, one->name + 1, one->initialiser), value, name);
    else
        item->declaration =
            lw_format(arena, "%s %s", type, lw_text_between(arena, one->first, one->initialiser));
}

static const lw_token *add_namespace(lw_splitter *splitter, lw_items *items, const lw_token *first,
                                     const lw_token *body)
{
    const lw_token *end = lw_past(body);
    lw_item *item =
        lw_add_enclosure(splitter, items, first, end, lw_text_between(splitter->arena, body + 1, end - 1));
    item->kind = LW_ITEM_REPEATED;
    item->hides_from_c = true;
    if (lw_is_word(first + 1))
        LW_PUSH(splitter->arena, item->names, first[1].spelling);
    return end;
}

static const lw_token *add_using(lw_splitter *splitter, lw_items *items, const lw_token *first,
                                 const lw_token *word)
{
    const lw_token *end = word;
    while (!lw_is_last(end) && !lw_spelled(end, ";"))
        end = lw_past(end);
    end = lw_past(end);
    lw_item *item = lw_add_item(splitter, items, LW_ITEM_REPEATED, first, end);
    if (lw_spelled(lw_past(word + 1), "=")) {
        LW_PUSH(splitter->arena, item->names, word[1].spelling);
        g_hash_table_add(splitter->types, (char *)word[1].spelling);
    } else if (lw_spelled(word, "static_assert _Static_assert")) {
        item->kind = LW_ITEM_STATEMENT;
    }
    return end;
}

const lw_token *lw_split_declaration(lw_splitter *splitter, lw_items *items, const lw_token *first)
{
    if (lw_spelled(first, "namespace extern") && lw_spelled(first + 1, "{"))
        return add_namespace(splitter, items, first, first + 1);
    if (lw_spelled(first, "namespace extern") && lw_spelled(lw_past(first + 1), "{"))
        return add_namespace(splitter, items, first, lw_past(first + 1));
    const lw_token *word = lw_spelled(first, "template") ? lw_past_angles(first + 1) : first;
    if (lw_spelled(word, "using namespace static_assert _Static_assert"))
        return add_using(splitter, items, first, word);

    specifiers words = read_specifiers(first);
    declarator one = read_declarator(splitter, words.end);
    if (one.is_function && !has(&words, "typedef"))
        return add_function(splitter, items, &words, &one);
    LW_VEC(declarator) all = {0};
    for (; lw_is_word(one.name); one = read_declarator(splitter, one.end + 1)) {
        LW_PUSH(splitter->arena, all, one);
        if (!lw_spelled(one.end, ","))
            break;
    }
    const lw_token *end = lw_past(one.end);
    bool is_member = lw_spelled(lw_past(one.name), "::");
    if (all.count && (lw_spelled(one.end, ";") || lw_is_last(one.end)) && !is_member &&
        !has(&words, on_device) &&
        !has(&words, "typedef template extern _Thread_local thread_local __thread")) {
        const char *type = variables_type(splitter, items, &words);
        LW_EACH(variable, all)
            add_variable(splitter, items, &words, type, variable);
        return end;
    }
    lw_item *item = lw_add_item(splitter, items, LW_ITEM_REPEATED, first, end);
    add_type_names(splitter, item, &words);
    item->extends = is_member;
    item->is_on_device =
        has(&words, "__device__ __constant__ __managed__") && !has(&words, "const constexpr template");
    item->is_enclosed = has(&words, "_Thread_local thread_local __thread");
    if ((has(&words, "extern") && !has(&words, on_device)) || (words.tag && !words.body && !all.count))
        item->kind = LW_ITEM_PROTOTYPE;
    if (item->kind == LW_ITEM_PROTOTYPE && !all.count && words.tag)
        LW_PUSH(splitter->arena, item->tags, words.tag->spelling);
    for (size_t i = 0; !is_member && i < all.count; i++) {
        LW_PUSH(splitter->arena, item->names, all.items[i].name->spelling);
        if (has(&words, "typedef"))
            g_hash_table_add(splitter->types, (char *)all.items[i].name->spelling);
    }
    return end;
}
