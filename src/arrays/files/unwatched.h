/* What emulated_threads.c takes from the rest of the runtime, when it runs with no watch on races. */

lw_stamps lw_stamp;
lw_settings lw_set;
const char *lw_emulated_where = "a batch";

void lw_watch_kernel(lw_interval stacks, const void *arguments)
{
}

void lw_stop_watching(void)
{
}

static size_t lw_block_count(const lw_geometry *geometry)
{
    return (size_t)geometry->blocks[0] * geometry->blocks[1] * geometry->blocks[2];
}

void lw_fatal(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    abort();
}
