/* What --help prints. It fits 80 columns. */
#include "ui/manual/guide.h"
#include "ui/manual/manual.h"
#include "ui/text.h"

#include <string.h>

enum { WIDTH = 80, OPTION_COLUMN = 29, COMMAND_COLUMN = 6 };

/* `label` stands before the first line, or above it if it is too long. */
static void print_hanging(lw_arena *arena, const char *label, int column, const char *text)
{
    if (*label && (int)strlen(label) + 2 > column) {
        puts(label);
        label = "";
    }
    lw_strings lines = lw_wrap(arena, text, WIDTH - column);
    LW_EACH(line, lines)
        printf("%-*s%s\n", column, line == lines.items ? label : "", *line);
}

static void print_paragraph(lw_arena *arena, const char *text)
{
    putchar('\n');
    print_hanging(arena, "", 0, text);
}

/* `label` stands before the first form. */
static void print_usage(lw_arena *arena, const char *label, const lw_command *command)
{
    int indent = (int)strlen(label), further = indent + (int)strlen("loopwright ");
    lw_strings forms = lw_command_forms(arena, command);
    LW_EACH(form, forms) {
        const char *whole = lw_format(arena, "%s %s", lw_command_title(arena, command), *form);
        const char *first = lw_wrap(arena, whole, WIDTH - indent).items[0];
        printf("%-*s%s\n", indent, form == forms.items ? label : "", first);
        if (whole[strlen(first)])
            print_hanging(arena, "", further, whole + strlen(first) + 1);
    }
}

static void print_examples(const char *heading, const lw_definition *examples)
{
    if (examples->term)
        printf("\n%s:\n", heading);
    for (; examples->term; examples++)
        printf("  # %s\n  loopwright %s\n", examples->meaning, examples->term);
}

void lw_print_overview(lw_arena *arena, const lw_commands *commands)
{
    print_hanging(arena, "", 0, lw_introduction);
    puts("\nUsage:");
    LW_EACH(command, *commands) {
        print_usage(arena, "  ", *command);
        print_hanging(arena, "", COMMAND_COLUMN, (*command)->summary);
    }
    print_paragraph(arena, lw_input_meaning);
    print_examples("First steps", lw_first_steps);
    lw_strings statuses = {0};
    for (const lw_definition *status = lw_exit_statuses; status->term; status++)
        LW_PUSH(arena, statuses, lw_format(arena, "%s %s", status->term, status->meaning));
    print_paragraph(arena, lw_format(arena, "Exit status: %s.", lw_join(arena, &statuses, "; ")));
    print_paragraph(arena, "`loopwright COMMAND --help` has a command's options and examples, and `man "
                           "loopwright` has them all. `loopwright --version` prints the version.");
}

void lw_print_help(lw_arena *arena, const lw_command *command, const lw_options *options)
{
    const lw_guide *guide = lw_guide_to(command);
    print_usage(arena, "Usage: ", command);
    print_paragraph(arena, lw_format(arena, "%c%s. %s", g_ascii_toupper(*command->summary),
                                     command->summary + 1, guide->details));
    if (lw_takes_input(command))
        print_paragraph(arena, lw_input_meaning);
    puts("\nOptions:");
    LW_EACH(option, *options) {
        const char *letter = option->short_name ? lw_format(arena, "-%c,", option->short_name) : "";
        const char *value = option->arg_description;
        print_hanging(arena,
                      lw_format(arena, "  %3s --%s%s%s", letter, option->long_name, value ? " " : "",
                                value ? value : ""),
                      OPTION_COLUMN, option->description);
    }
    print_examples("Examples", guide->examples);
}
