/* A port for several GPUs is a CUDA port whose launchers also say what each iteration touches. */
#include "advisors/writers/mpi/cuda_mpi.h"

#include "advisors/writers/cuda/cuda.h"
#include "advisors/writers/mpi_files.h"
#include "advisors/writers/sources.h"
#include "base/error.h"

#include <string.h>

/* Calls that every rank may make: those that act on streams or on the process alone, and those that
 * runtime/ranks/once.c makes on the first rank only. */
static const char same_on_every_rank[] =
    " printf fprintf vprintf vfprintf vscanf vfscanf puts fputs scanf fscanf fgets gets getline getdelim "
    "fread"
    " fwrite putchar putc fputc getchar getc fgetc ungetc getc_unlocked putc_unlocked getchar_unlocked"
    " putchar_unlocked fflush fclose feof ferror clearerr fseek fseeko ftell ftello rewind fgetpos fsetpos"
    " flockfile funlockfile setbuf setvbuf perror getenv setenv unsetenv putenv setlocale getopt getopt_long"
    " getopt_long_only sleep usleep nanosleep getpagesize umask"
    " fopen clock time times gettimeofday clock_gettime timespec_get getrusage getpid sysconf isatty access "
    "stat"
    " mkdir rmdir remove unlink rename system ";

static bool may_part_the_ranks(const lw_function *function)
{
    const lw_library_function *library = lw_library_function_of(function);
    if (!library)
        return !function->body;
    g_autofree char *word = g_strdup_printf(" %s ", library->name);
    return library->effects & (1U << LW_EFFECT_IO | 1U << LW_EFFECT_TIMER) &&
           !strstr(same_on_every_rank, word);
}

static bool check_calls(const lw_plan *plan, GError **error)
{
    LW_EACH(function, plan->program->functions) {
        bool is_open = false;
        const lw_call_sites *sites = lw_callers(plan->whole, *function, &is_open);
        if (!sites->count || !may_part_the_ranks(*function))
            continue;
        const lw_range *at = &sites->items[0].call->origin.range;
        return lw_fail(
            error,
            "%s:%u calls %s. Every rank runs the program's host code, and this might act more than once "
            "or answer each differently. %s, or port for one GPU with --target cuda",
            at->file ? at->file->path : "the program", at->line, (*function)->name,
            lw_library_function_of(*function) ? "Use fopen and its streams, or clock_gettime"
                                              : "Add the file that defines it");
    }
    return true;
}

static const char *refusal(lw_arena *arena, const lw_plan *plan, const lw_region *region)
{
    LW_EACH(kernel, region->kernels)
        if (kernel->product || kernel->method || kernel->sweep || kernel->turning)
            return "that optimisation needs all of a loop's iterations on one GPU";
    return lw_cu_refusal_on_ranks(arena, plan, region);
}

static const lw_port *write_port(lw_arena *arena, const lw_plan *plan, GError **error)
{
    lw_port *port = check_calls(plan, error) ? lw_cu_write_for(&lw_mpi_target, arena, plan, error) : NULL;
    if (port) {
        lw_add_embedded_files(arena, port, lw_mpi_files_get_resource(), "/loopwright/mpi/", "");
        lw_add_embedded_files(arena, port, lw_mpi_files_get_resource(), "/loopwright/ranks/",
                              "runtime/ranks/");
    }
    return port;
}

/* The ranks could not agree on a test that rests on their own timings. */
const lw_target lw_mpi_target = {
    .name = "cuda-mpi", .has_kernels = true, .spans_ranks = true, .refusal = refusal, .write = write_port};
