/* lw-check: compares a port with its original, and times both. `make check` and `loopwright verify` run it.
 * It exits with 0 if the port is verified, 1 if the results differ, 2 on bad input, and 3 if no kernel ran.
 */
#include "report.h"

/* A port without our runtime is run all the same, to show what its own does. */
static void look_for_gpu(lw_bench *bench)
{
    bench->gpu = bench->is_vulkan ? lw_find_vulkan_gpu() : lw_find_gpu();
    if (!bench->gpu.name && bench->kind == LW_KERNELS)
        lw_give_up("there is no GPU to run the port on: %s.\n%s", bench->gpu.why_none, lw_ways_without_gpu);
}

/* For `loopwright profile`. What the program writes to $LW_STATS becomes the results file. */
static int only_run(lw_bench *bench)
{
    const lw_trial *trial = lw_try(bench, LW_RUN_ORIGINAL, bench->options.only_run, (lw_words){0});
    lw_copy_out(bench->input, bench->options.kept_input);
    if (trial->ending.kind != LW_EXITED || trial->ending.code != 0) {
        const char *tail = lw_file_tail(lw_trial_file(trial, "stderr"), 600),
                   *stream = *tail ? "stderr" : "stdout";
        tail = *tail ? tail : lw_file_tail(lw_trial_file(trial, stream), 600);
        fprintf(stderr, "The program %s.%s%s\n", lw_ending_text(trial->ending),
                *tail ? lw_text(" The end of its %s:\n", stream) : "", tail);
    }
    if (trial->ending.kind != LW_EXITED)
        return LW_STATUS_BAD_INPUT;
    lw_copy_out(lw_trial_file(trial, "stats"), bench->options.results);
    return LW_STATUS_SAME;
}

int main(int argc, char **argv)
{
    lw_options options = lw_read_command_line(argc, argv);
    lw_catch_signals();
    lw_bench *bench = lw_open_bench(&options);
    if (options.only_run)
        return only_run(bench);
    if (!options.emulated && !bench->on_host)
        look_for_gpu(bench);
    lw_findings found = lw_judge(bench);
    const char *summary = lw_summarize(bench, &found);
    lw_exit_if_interrupted();
    fputs(summary, stdout);
    fflush(stdout);
    lw_copy_out(bench->input, options.kept_input);
    if (options.results) {
        bench->port_hash = bench->kind == LW_COMMAND ? "" : lw_source_sum(bench);
        lw_write_results(bench, &found, summary);
    }
    return lw_outcome_status(found.outcome);
}
