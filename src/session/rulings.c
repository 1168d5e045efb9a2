#include "session/rulings.h"

#include "advisors/settings.h"

#include <string.h>

const char lw_port_name[] = "port", lw_assume_name[] = "assume", lw_assume_value[] = "assumed independent";
const char *const lw_port_values[] = {"", "accepted", "rejected"};
static const char setting_prefix[] = "set ";

const char *lw_entry_name_of(lw_arena *arena, lw_setting setting)
{
    return lw_format(arena, "%s%s", setting_prefix, setting.name);
}

lw_word lw_word_in(const lw_ruling *ruling)
{
    const lw_entry *entry = &ruling->entry;
    if (g_str_has_prefix(entry->name, setting_prefix))
        return (lw_word){LW_WORD_SET, {ruling->loop, entry->name + strlen(setting_prefix), entry->value}};
    bool accepts = g_str_equal(entry->value, lw_port_values[LW_ACCEPTED]);
    lw_word_kind choice = accepts ? LW_WORD_ACCEPT : LW_WORD_REJECT;
    return (lw_word){g_str_equal(entry->name, lw_assume_name) ? LW_WORD_ASSUME : choice,
                     {.loop = ruling->loop}};
}

const char *lw_text_of_ruling(lw_arena *arena, const lw_ruling *ruling)
{
    lw_word word = lw_word_in(ruling);
    return word.kind == LW_WORD_SET ? lw_format(arena, "%s=%s", word.setting.name, word.setting.value)
                                    : ruling->entry.value;
}

lw_ruling lw_ruling_for(lw_arena *arena, const lw_word *word, const lw_range *at)
{
    lw_choice choice = word->kind == LW_WORD_ACCEPT ? LW_ACCEPTED : LW_REJECTED;
    lw_entry entry = {.name = lw_port_name, .value = lw_port_values[choice]};
    if (word->kind == LW_WORD_ASSUME)
        entry = (lw_entry){.name = lw_assume_name, .value = lw_assume_value};
    else if (word->kind == LW_WORD_SET)
        entry = (lw_entry){.name = lw_entry_name_of(arena, word->setting), .value = word->setting.value};
    return (lw_ruling){entry, word->setting.loop, .directive = at};
}

lw_ruling *lw_ruling_on(const lw_rulings *rulings, const lw_loop *loop, const char *name)
{
    LW_EACH(ruling, *rulings)
        if (ruling->loop == loop && g_str_equal(ruling->entry.name, name))
            return ruling;
    return NULL;
}

bool lw_words_clash(const lw_word *a, const lw_word *b)
{
    if (a->setting.loop != b->setting.loop)
        return false;
    if (a->kind == LW_WORD_SET && b->kind == LW_WORD_SET)
        return g_str_equal(a->setting.name, b->setting.name) &&
               !g_str_equal(a->setting.value, b->setting.value);
    return MIN(a->kind, b->kind) == LW_WORD_ACCEPT && MAX(a->kind, b->kind) == LW_WORD_REJECT;
}

const char *lw_overruled_by(lw_arena *arena, const lw_ruling *steered)
{
    return lw_format(arena, "the directive at %s:%u says otherwise", steered->directive->file->path,
                     steered->directive->line);
}

lw_rulings lw_with_directives(lw_arena *arena, const lw_rulings *steered, const lw_rulings *stored)
{
    lw_rulings all = {0};
    LW_EACH(each, *steered)
        LW_PUSH(arena, all, *each);
    LW_EACH(each, *stored) {
        const lw_ruling *twin = lw_ruling_on(steered, each->loop, each->entry.name);
        g_assert(!twin || all.items);
        lw_ruling ruling = {each->entry, each->loop, each->why_aside, .is_stored = true};
        if (twin && g_str_equal(twin->entry.value, each->entry.value)) {
            all.items[twin - steered->items] =
                (lw_ruling){each->entry, each->loop, NULL, twin->directive, true};
            continue;
        }
        if (twin)
            ruling.why_aside = lw_overruled_by(arena, twin);
        LW_PUSH(arena, all, ruling);
    }
    return all;
}

bool lw_read_decision(lw_arena *arena, const char *text, lw_entry *entry)
{
    lw_setting setting;
    if (g_str_equal(text, lw_port_values[LW_REJECTED])) {
        entry->name = lw_port_name;
        entry->value = lw_port_values[LW_REJECTED];
        return true;
    }
    if (!lw_parse_setting(arena, NULL, text, &setting, NULL) || strchr(setting.name, ':'))
        return false;
    entry->name = lw_format(arena, "%s%s", setting_prefix, setting.name);
    entry->value = g_str_equal(setting.value, LW_AUTOMATIC) ? "" : setting.value;
    return true;
}
