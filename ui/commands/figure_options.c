#include "ui/commands/figure_options.h"

#include "ui/text.h"
#include "ui/views/page.h"

enum { NARROWEST = 60, WIDEST = 1000 };

bool lw_settle_width(const lw_call *call, int *width, GError **error)
{
    if (!*width)
        *width = MAX(lw_stream_width(stdout), NARROWEST);
    if (*width >= NARROWEST && *width <= WIDEST)
        return true;
    lw_usage_error(call, error, "--width takes a number of columns from %d to %d", NARROWEST, WIDEST);
    return false;
}

bool lw_write_figure(const char *path, const char *text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!g_file_set_contents(path, text, -1, &cause))
        return lw_fail(error, "cannot write %s: %s", path, cause->message);
    lw_print(stderr, "Wrote %s.\n", path);
    return true;
}
