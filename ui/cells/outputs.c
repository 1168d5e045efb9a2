#include "ui/cells/outputs.h"

json_t *lw_stream_output(lw_stream stream, const char *text)
{
    return json_pack("{ss ss ss}", "output_type", "stream", "name",
                     stream == LW_TO_STDOUT ? "stdout" : "stderr", "text", text);
}

json_t *lw_display_output(const char *type, const char *content, const char *plain)
{
    return json_pack("{ss s{ss ss} s{}}", "output_type", "display_data", "data", type, content, "text/plain",
                     plain, "metadata");
}

json_t *lw_error_output(const char *bytes)
{
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    return json_pack("{ss ss ss s[s]}", "output_type", "error", "ename", "CellError", "evalue", text,
                     "traceback", text);
}
