#include "ui/input.h"

#include "advisors/plugins/plugins.h"
#include "session/checking.h"
#include "ui/views/decisions.h"
#include "ui/views/directives.h"
#include "ui/views/findings.h"

bool lw_parse_input(lw_call *call, const GOptionEntry *entries, size_t skipped, lw_request *request,
                    lw_tier *tier, GError **error)
{
    g_autofree char *build_directory = NULL;
    g_autofree char *tier_name = NULL;
    g_autofree char *target = NULL;
    g_auto(GStrv) assumed = NULL;
    g_auto(GStrv) plugin_files = NULL;
    gboolean ignores_decisions = false, trusts_directives = false, is_startup_paid = false;
    LW_VEC(GOptionEntry) all = {0};
    for (; entries && entries->long_name; entries++)
        LW_PUSH(call->arena, all, *entries);
    if (tier)
        LW_PUSH(call->arena, all,
                (GOptionEntry){"tier", 0, 0, G_OPTION_ARG_FILENAME, &tier_name,
                               "How much to say: novice, intermediate (the default) or expert", "TIER"});
    LW_PUSH(call->arena, all,
            (GOptionEntry){"target", 0, 0, G_OPTION_ARG_FILENAME, &target,
                           "Plan for cuda (the default), vulkan, openacc, openmp or openmp-threads",
                           "TARGET"});
    LW_PUSH(call->arena, all,
            (GOptionEntry){"build-dir", 'p', 0, G_OPTION_ARG_FILENAME, &build_directory,
                           "Take files and flags from BUILD_DIR/compile_commands.json", "BUILD_DIR"});
    LW_PUSH(call->arena, all,
            (GOptionEntry){"assume", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &assumed,
                           "Take this unknown loop's iterations as independent; may be repeated",
                           "FILE:LINE"});
    LW_PUSH(call->arena, all,
            (GOptionEntry){
                "trust-directives", 0, 0, G_OPTION_ARG_NONE, &trusts_directives,
                "Assume the same of each unknown loop that an OpenMP or OpenACC directive shares out", NULL});
    LW_PUSH(
        call->arena, all,
        (GOptionEntry){"startup-paid", 0, 0, G_OPTION_ARG_NONE, &is_startup_paid,
                       "Take the GPU's start-up as paid, as in a long run; a CUDA port starts it before main",
                       NULL});
    LW_PUSH(call->arena, all,
            (GOptionEntry){"no-decisions", 0, 0, G_OPTION_ARG_NONE, &ignores_decisions,
                           "Neither apply the stored decisions nor add to them", NULL});
    LW_PUSH(call->arena, all,
            (GOptionEntry){"plugin", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plugin_files,
                           "Add the analyses, advice and lessons of this plug-in; may be repeated", "FILE"});
    LW_PUSH(call->arena, all, (GOptionEntry){0});
    if (!lw_parse_options(call, all.items, error) || (tier && !lw_tier_named(tier_name, tier, error)))
        return false;

    *request = (lw_request){.input.flags = call->trailing,
                            .store = call->store,
                            .trusts_directives = trusts_directives,
                            .is_startup_paid = is_startup_paid,
                            .ignores_decisions = ignores_decisions};
    for (size_t i = skipped; i < call->words.count; i++)
        LW_PUSH(call->arena, request->input.paths, call->words.items[i]);
    for (char **place = assumed; place && *place; place++)
        LW_PUSH(call->arena, request->assumed, lw_strdup(call->arena, *place));
    if (target)
        request->target = lw_strdup(call->arena, target);
    if (build_directory)
        request->input.build_directory = lw_strdup(call->arena, build_directory);
    if (plugin_files)
        request->plugins = lw_load_plugins(call->arena, plugin_files, error);
    return !plugin_files || request->plugins;
}

bool lw_names_input(const lw_request *request)
{
    return request->input.paths.count || request->input.build_directory;
}

const char *lw_take_operand(lw_request *request)
{
    lw_strings *paths = &request->input.paths;
    const char *first = paths->items[0];
    *paths = (lw_strings){paths->items + 1, paths->count - 1, paths->capacity - 1};
    return first;
}

lw_session *lw_open_input(const lw_call *call, const lw_request *request, GError **error)
{
    if (!lw_names_input(request)) {
        lw_usage_error(call, error, "name the C files, or a folder that holds them");
        return NULL;
    }
    /* A view may try a rewrite, which need not parse every file, or run make, again. */
    lw_request cached = *request;
    cached.cache = lw_new_cache(call->arena);
    lw_session *session = lw_open_session(call->arena, &cached, error);
    if (session) {
        lw_page page = {.arena = call->arena};
        lw_describe_errors(&page, session->program);
        lw_print_page(stderr, &page);
    }
    return session;
}

lw_session *lw_open_aloud(const lw_call *call, const lw_request *request, GError **error)
{
    lw_session *session = lw_open_input(call, request, error);
    lw_page page = {.arena = call->arena};
    if (session)
        lw_describe_provenance(&page, session);
    if (session && session->choices)
        lw_describe_decisions_in_force(&page, session->choices);
    if (session && session->loops) {
        lw_check_input input = lw_directives_of(session);
        lw_compare_with_directives(&page, &input, request->trusts_directives);
    }
    lw_print_page(stderr, &page);
    return session;
}

lw_exit lw_input_status(const lw_session *session)
{
    return session->program->errors.count ? LW_EXIT_BAD_INPUT : LW_EXIT_DONE;
}
