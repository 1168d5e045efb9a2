#include "channel.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void lw_take_order(lw_order *order)
{
    size_t length = 0;
    for (char byte = 0; byte != '\n';) {
        ssize_t got = read(LW_CHANNEL, &byte, 1);
        if (got == 0 || (got < 0 && errno != EINTR))
            _exit(EXIT_FAILURE);
        if (got > 0 && byte != '\n' && length + 1 < sizeof order->text)
            order->text[length++] = byte;
    }
    order->text[length] = '\0';
    char *rest = order->text;
    for (int k = 0; k < LW_MOST_FIELDS; k++)
        order->fields[k] = rest ? strsep(&rest, "\t") : "";
}

bool lw_order_is(const lw_order *order, const char *word)
{
    return strcmp(order->fields[0], word) == 0;
}

long lw_order_number(const lw_order *order, int field)
{
    return strtol(order->fields[field], NULL, 10);
}

void lw_answer(const char *format, ...)
{
    char line[LW_LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    line[strcspn(line, "\n")] = '\0';
    dprintf(LW_CHANNEL, "%s\n", line);
}

const char *lw_session_file(const char *name)
{
    static char path[PATH_MAX];
    const char *folder = getenv("LW_LIVE_FOLDER");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : ".", name);
    return path;
}
