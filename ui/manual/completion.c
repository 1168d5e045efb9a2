/* What may be typed next. The scripts for bash and zsh ask at each Tab, and know no command themselves. What
 * an operand or an option's value can be is read from its placeholder: FILE, TIER, "a|b". */
#include "advisors/ids.h"
#include "advisors/lessons/lessons.h"
#include "advisors/writers/port.h"
#include "ui/manual/manual.h"
#include "ui/views/tier.h"

#include <stdio.h>
#include <string.h>

static void offer(const char *word, const char *meaning)
{
    printf("%s\t%s\n", word, meaning);
}

static bool is_advice(const lw_topic *topic)
{
    LW_EACH(id, topic->ids)
        if (g_str_equal(*id, LW_ADVICE_INTERCHANGE))
            return true;
    return false;
}

static void offer_lessons(lw_arena *arena, bool of_advice)
{
    lw_topics topics = lw_lesson_topics(arena);
    LW_EACH(topic, topics)
        LW_EACH(id, topic->ids)
            if (!of_advice || is_advice(topic))
                offer(*id, lw_find_lesson(arena, *id, NULL)->title);
}

static void offer_values(lw_arena *arena, const char *placeholder)
{
    g_auto(GStrv) choices = g_strsplit_set(placeholder, "|[]", -1);
    for (char **choice = choices; *choice; choice++) {
        if (g_ascii_islower(**choice))
            offer(*choice, "");
        else if (g_str_equal(*choice, "INPUT") || strstr(*choice, "FILE:LINE") == *choice)
            puts(":sources");
        else if (g_str_has_prefix(*choice, "FILE"))
            puts(":files");
        else if (g_str_has_suffix(*choice, "DIR"))
            puts(":folders");
        else if (g_str_equal(*choice, "ID") || g_str_equal(*choice, "ADVICE"))
            offer_lessons(arena, **choice == 'A');
        else if (g_str_equal(*choice, "TIER"))
            for (lw_tier tier = 0; tier < LW_TIER_COUNT; tier++)
                offer(lw_tier_name(tier), "");
        else if (g_str_equal(*choice, "TARGET"))
            for (size_t i = 0; lw_target_at(i); i++)
                offer(lw_target_at(i)->name, "");
    }
}

/* Whether the word is an option that takes the next word as its value. */
static bool wants_value(const lw_options *options, const char *word)
{
    const GOptionEntry *option = lw_option_named(options, word);
    return option && option->arg != G_OPTION_ARG_NONE && !strchr(word, '=');
}

static lw_strings operands_among(lw_arena *arena, const lw_options *options, const lw_strings *words)
{
    lw_strings operands = {0};
    for (size_t i = 0; i < words->count; i++) {
        if (wants_value(options, words->items[i]))
            i++;
        else if (words->items[i][0] != '-')
            LW_PUSH(arena, operands, words->items[i]);
    }
    return operands;
}

/* The operands of one form of a usage line, without its options. */
static lw_strings placeholders_of(lw_arena *arena, const lw_options *options, const char *form)
{
    g_autoptr(GRegex) optional = g_regex_new("\\[-[^]]*\\](\\.\\.\\.)?", 0, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(optional, form, -1, 0, "", 0, NULL);
    g_auto(GStrv) pieces = g_strsplit(rest, " ", -1);
    lw_strings words = {0};
    for (char **piece = pieces; *piece; piece++)
        if (**piece)
            LW_PUSH(arena, words, lw_strdup(arena, *piece));
    return operands_among(arena, options, &words);
}

static bool fits(const char *placeholder, const char *word)
{
    g_auto(GStrv) choices = g_strsplit_set(placeholder, "|[]", -1);
    for (char **choice = choices; *choice; choice++)
        if (g_ascii_isupper(**choice) ? !strchr(*choice, ':') || strchr(word, ':')
                                      : g_str_equal(*choice, word))
            return true;
    return false;
}

/* The index after the placeholder that closes the bracket which the one at `index` opens. */
static size_t past_brackets(const lw_strings *placeholders, size_t index)
{
    int depth = 0;
    do {
        for (const char *c = placeholders->items[index++]; *c; c++)
            depth += (*c == '[') - (*c == ']');
    } while (depth > 0 && index < placeholders->count);
    return index;
}

static void offer_operands(lw_arena *arena, const lw_strings *placeholders, size_t next,
                           const lw_strings *typed, size_t used)
{
    if (next == placeholders->count)
        return;
    const char *placeholder = placeholders->items[next];
    if (used == typed->count || g_str_equal(placeholder, "INPUT"))
        offer_values(arena, placeholder);
    else if (fits(placeholder, typed->items[used]))
        offer_operands(arena, placeholders, next + 1, typed, used + 1);
    if (placeholder[0] == '[')
        offer_operands(arena, placeholders, past_brackets(placeholders, next), typed, used);
}

static void complete_command(lw_arena *arena, const lw_command *command, const lw_strings *before,
                             const char *current)
{
    lw_options options = lw_command_options(arena, command);
    const char *previous = before->count ? before->items[before->count - 1] : "";
    const GOptionEntry *valued = wants_value(&options, previous) ? lw_option_named(&options, previous)
                                 : strchr(current, '=')          ? lw_option_named(&options, current)
                                                                 : NULL;
    if (valued) {
        offer_values(arena, valued->arg_description ? valued->arg_description : "");
    } else if (current[0] == '-') {
        LW_EACH(option, options)
            offer(lw_format(arena, "--%s", option->long_name), option->description);
        if (!*command->name && !before->count)
            offer("--version", "Print the version");
    } else {
        lw_strings typed = operands_among(arena, &options, before);
        lw_strings forms = lw_command_forms(arena, command);
        LW_EACH(form, forms) {
            lw_strings placeholders = placeholders_of(arena, &options, *form);
            offer_operands(arena, &placeholders, 0, &typed, 0);
        }
    }
}

void lw_print_completions(lw_arena *arena, const lw_commands *commands, const lw_strings *words)
{
    const char *current = words->count ? words->items[words->count - 1] : "";
    lw_strings before = *words;
    before.count -= before.count > 0;
    size_t position = lw_command_position(words);
    const lw_command *named =
        position < before.count ? lw_command_named(commands, words->items[position]) : NULL;
    lw_call call =
        lw_make_call(arena, named ? named : commands->items[0], &before, named ? position : G_MAXSIZE);
    bool asks_for_help = before.count == 1 && g_str_equal(before.items[0], "help");
    if ((position == before.count || asks_for_help) && current[0] != '-')
        LW_EACH(command, *commands)
            if (*(*command)->name)
                offer((*command)->name, (*command)->summary);
    if (call.has_trailing)
        puts(":files");
    else if (!asks_for_help)
        complete_command(arena, call.command, &call.words, current);
}
