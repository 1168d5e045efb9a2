/* Calls every function of version 1 of the API, and records the answers as facts. It is built against the copy
 * of that version's header in version1/, which must never change. */
#include <loopwright/plugin.h>

#include <stdio.h>
#include <string.h>

static char text[4096];
#define ADD(...) snprintf(text + strlen(text), sizeof text - strlen(text), __VA_ARGS__)

static void flush(const lw_api *api, const lw_api_loop *loop, const char *name)
{
    api->record(loop, name, text);
    text[0] = 0;
}

static void add_tree(const lw_api *api, const lw_api_node *node)
{
    if (!node) {
        ADD("_");
        return;
    }
    ADD("%d%s", (int)api->kind(node), api->name(node));
    if (api->kind(node) == LW_API_INTEGER || api->kind(node) == LW_API_REAL)
        ADD("=%g", api->value(node));
    for (size_t i = 0; i < api->child_count(node); i++) {
        ADD(i ? " " : "(");
        add_tree(api, api->child(node, i));
    }
    ADD("%s", api->child_count(node) ? ")" : "");
}

static const lw_api_node *find(const lw_api *api, const lw_api_node *node, lw_api_kind kind)
{
    const lw_api_node *found = node && api->kind(node) == kind ? node : NULL;
    for (size_t i = 0; !found && i < api->child_count(node); i++)
        found = find(api, api->child(node, i), kind);
    return found;
}

static void analysis(const lw_api *api, const lw_api_loop *loop, void *data)
{
    const lw_api_node *node = api->loop_node(loop), *call = find(api, node, LW_API_CALL);
    const lw_api_node *array = api->child(api->access_node(loop, 0), 0), *real = find(api, node, LW_API_REAL);
    const lw_api_type *type = api->type(api->declared(array));
    const char *outer = api->loop_id(api->outer_loop(loop)), *reason = api->reason(loop, 0);
    ADD("%s in %s, %s:%u, outer %s, %s, reason %s, %d, %s", api->loop_id(loop), api->loop_function(loop),
        api->file(node), api->line(node), outer ? outer : "none", api->verdict(loop), reason ? reason : "none",
        api->as_loop(node) == loop, (const char *)data);
    flush(api, loop, "loop");
    ADD("%d %.4g", api->is_ported(loop), api->estimate(loop, LW_API_HOST_SECONDS));
    flush(api, loop, "plan");
    add_tree(api, node);
    flush(api, loop, "tree");
    for (size_t i = 0; i < api->access_count(loop); i++)
        ADD("%s %s %s; ", api->access_writes(loop, i) ? "writes" : "reads", api->access_array(loop, i),
            api->source(api->access_node(loop, i)));
    flush(api, loop, "accesses");
    if (type)
        ADD("%s: kind %d, %zu bytes, of %s", api->type_name(type), (int)api->type_kind(type), api->type_size(type),
            api->type_name(api->type_target(type)));
    flush(api, loop, "type");
    add_tree(api, api->body(call));
    flush(api, loop, "callee");
    if (real)
        ADD("%s %d %d", api->source(real), api->is_from_macro(real), api->is_editable(real));
    flush(api, loop, "constant");
}

static void advisor(const lw_api *api, const lw_api_loop *loop, void *data)
{
    (void)data;
    if (!api->fact(loop, "tour", "tree") || api->fact(loop, "tour", "absent"))
        api->fail("a fact is wrong");
    const lw_api_node *call = find(api, api->loop_node(loop), LW_API_CALL);
    if (!call) {
        api->changes_results(api->advise(loop, "tour-idea", NULL, "Think again."));
        return;
    }
    lw_api_advice *advice = api->advise(loop, "tour-edit", call, "Edit this.");
    const lw_api_node *argument = api->child(call, 1);
    ADD("%d", api->surround(advice, call, "A(", ")a"));
    ADD("%d", api->surround(advice, call, "B(", ")b"));
    ADD("%d", api->replace(advice, api->child(call, 0), "thrice"));
    ADD("%d", api->replace(advice, argument, "1"));
    ADD("%d", api->replace(advice, api->child(argument, 0), "inside"));
    ADD("%d", api->replace(advice, NULL, "nothing"));
    flush(api, loop, "edits");
}

static void start(const lw_api *api)
{
    if (api->version < LW_API_VERSION)
        api->fail("the host is too old");
    api->add_advisor(advisor, NULL);
    api->add_analysis(analysis, "its data");
    api->add_lesson("tour-edit", "# An edit\n\nText.");
    api->add_lesson("tour-idea", "# An idea\n\nText.");
}

LW_PLUGIN("tour", start);
