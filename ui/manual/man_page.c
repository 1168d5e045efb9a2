/* The man page, in roff. */
#include "ui/manual/guide.h"
#include "ui/manual/manual.h"

#include <stdio.h>

/* Text that roff prints as it stands, with what is in backquotes in bold. */
static const char *roff(lw_arena *arena, const char *text)
{
    g_autoptr(GString) out = g_string_new(*text == '.' ? "\\&" : "");
    bool is_bold = false;
    for (; *text; text++) {
        if (*text == '`')
            g_string_append(out, (is_bold = !is_bold) ? "\\fB" : "\\fR");
        else if (*text == '-')
            g_string_append(out, "\\-");
        else if (*text == '\\' || *text == '\'' || *text == '~')
            g_string_append(out, *text == '\\' ? "\\e" : *text == '~' ? "\\(ti" : "\\(aq");
        else
            g_string_append_c(out, *text);
    }
    return lw_strdup(arena, out->str);
}

static void print_definitions(lw_arena *arena, const char *prefix, const lw_definition *all)
{
    for (; all->term; all++)
        printf(".TP\n\\fB%s%s\\fR\n%s\n", prefix, roff(arena, all->term), roff(arena, all->meaning));
}

static void print_usage(lw_arena *arena, const lw_command *command)
{
    lw_strings forms = lw_command_forms(arena, command);
    LW_EACH(form, forms)
        printf("\\fB%s\\fR %s\n.br\n", lw_command_title(arena, command), roff(arena, *form));
}

static void print_option(lw_arena *arena, const GOptionEntry *option)
{
    puts(".TP");
    if (option->short_name)
        printf("\\fB\\-%c\\fR, ", option->short_name);
    printf("\\fB\\-\\-%s\\fR", roff(arena, option->long_name));
    if (option->arg_description)
        printf(" \\fI%s\\fR", roff(arena, option->arg_description));
    printf("\n%s.\n", roff(arena, option->description));
}

static bool has_option(const lw_options *options, const GOptionEntry *wanted)
{
    LW_EACH(option, *options)
        if (g_str_equal(option->long_name, wanted->long_name) &&
            g_str_equal(option->description, wanted->description))
            return true;
    return false;
}

/* The options that every command has, or every command that takes an INPUT, less those in `except`. */
static lw_options shared_options(lw_arena *arena, const lw_commands *commands, bool of_input,
                                 const lw_options *except)
{
    lw_options shared = {0}, candidates = lw_command_options(arena, commands->items[0]);
    LW_EACH(option, candidates) {
        bool is_shared = !has_option(except, option);
        LW_EACH(command, *commands) {
            lw_options its = lw_command_options(arena, *command);
            is_shared &= has_option(&its, option) || (of_input && !lw_takes_input(*command));
        }
        if (is_shared)
            LW_PUSH(arena, shared, *option);
    }
    return shared;
}

static void print_command(lw_arena *arena, const lw_command *command, const lw_options *everywhere,
                          const lw_options *with_input)
{
    const lw_guide *guide = lw_guide_to(command);
    printf(".SS %s\n", *command->name ? command->name : "The screen");
    print_usage(arena, command);
    printf(".PP\n%c%s.\n%s\n", g_ascii_toupper(*command->summary), roff(arena, command->summary + 1),
           roff(arena, guide->details));
    lw_options options = lw_command_options(arena, command);
    LW_EACH(option, options)
        if (!has_option(everywhere, option) && !(lw_takes_input(command) && has_option(with_input, option)))
            print_option(arena, option);
    puts(".PP\nExamples:\n.RS 4\n.EX");
    for (const lw_definition *example = guide->examples; example->term; example++)
        printf("# %s\nloopwright %s\n", roff(arena, example->meaning), roff(arena, example->term));
    puts(".EE\n.RE");
}

void lw_print_man_page(lw_arena *arena, const lw_commands *commands)
{
    printf(".TH LOOPWRIGHT 1 \"\" \"loopwright %s\" \"User Commands\"\n.nr HY 0\n.nh\n.ad l\n", LW_VERSION);
    printf(".SH NAME\nloopwright \\- %s\n.SH SYNOPSIS\n", lw_tagline);
    LW_EACH(command, *commands)
        print_usage(arena, *command);
    printf("\\fBloopwright \\-\\-version\\fR\n.SH DESCRIPTION\n%s\n", roff(arena, lw_introduction));
    puts("Results go to standard output, and progress and errors to standard error.");
    print_definitions(arena, "loopwright ", lw_first_steps);

    lw_options everywhere = shared_options(arena, commands, false, &(lw_options){0});
    lw_options with_input = shared_options(arena, commands, true, &everywhere);
    puts(".SH OPTIONS\nEvery command has these.");
    LW_EACH(option, everywhere)
        print_option(arena, option);
    printf(".SH INPUT\n%s\nEvery command that takes an INPUT has these options.\n",
           roff(arena, lw_input_meaning));
    LW_EACH(option, with_input)
        print_option(arena, option);
    puts(".SH COMMANDS");
    LW_EACH(command, *commands)
        print_command(arena, *command, &everywhere, &with_input);

    puts(".SH EXIT STATUS");
    print_definitions(arena, "", lw_exit_statuses);
    puts(".SH ENVIRONMENT");
    print_definitions(arena, "", lw_environment);
    puts(".SH FILES");
    print_definitions(arena, "", lw_known_files);
    puts(".SH SEE ALSO\n\\fBcc\\fR(1), \\fBmake\\fR(1).\nThe manual and the example programs are in "
         "\\fIshare/doc/loopwright\\fR, under the prefix that holds \\fIbin/loopwright\\fR.");
}
