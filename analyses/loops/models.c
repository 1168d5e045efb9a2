/* The models that are kept, the most lately used first. */
#include "analyses/loops/judge.h"
#include "analyses/loops/publish.h"
#include "analyses/loops/reasons.h"

#include "ir/tree.h"

enum { MOST_MODELS = 400 };

static void free_contexts(void *contexts)
{
    lw_arena_free(((lw_contexts *)contexts)->arena);
}

static void release_contexts(void *contexts)
{
    if (contexts)
        g_rc_box_release_full(contexts, free_contexts);
}

const lw_context *lw_context_of(lw_loop_facts *facts, lw_arena *holder, const lw_stmt *loop)
{
    if (!facts->contexts || facts->contexts->function != loop->function) {
        release_contexts(facts->contexts);
        lw_arena *arena = lw_arena_new();
        facts->contexts = g_rc_box_new(lw_contexts);
        *facts->contexts = (lw_contexts){loop->function, arena, .by_loop = lw_pointer_map(arena)};
        lw_find_contexts(facts, facts->contexts);
    }
    lw_arena_adopt(holder, g_rc_box_acquire(facts->contexts), release_contexts);
    return g_hash_table_lookup(facts->contexts->by_loop, loop);
}

static void drop(lw_nest *nest)
{
    g_queue_unlink(&nest->facts->models, &nest->use);
    nest->recipe->nest = NULL;
    lw_arena_free(nest->arena);
}

void lw_drop_models(lw_loop_facts *facts)
{
    release_contexts(facts->contexts);
    while (facts->models.length > 0)
        lw_arena_free(((lw_nest *)g_queue_pop_tail_link(&facts->models)->data)->arena);
}

static lw_nest *use(struct lw_recipe *recipe)
{
    GQueue *models = &recipe->facts->models;
    if (recipe->nest) {
        g_queue_unlink(models, &recipe->nest->use);
    } else {
        recipe->nest = lw_model_and_judge(recipe);
        recipe->nest->recipe = recipe;
        recipe->nest->use.data = recipe->nest;
    }
    g_queue_push_head_link(models, &recipe->nest->use);
    if (models->length > MOST_MODELS)
        drop(g_queue_peek_tail(models));
    return recipe->nest;
}

lw_nest *lw_nest_of(const lw_loop *loop)
{
    lw_nest *nest = use(loop->recipe);
    lw_solver_renew(nest->facts->solver);
    return nest;
}

static lw_loop *undecidable(lw_loop_facts *facts, const lw_stmt *stmt, const char *id, const char *message)
{
    lw_loop *loop = LW_NEW(facts->arena, lw_loop);
    *loop = (lw_loop){.stmt = stmt, .verdict = LW_UNKNOWN};
    LW_PUSH(facts->arena, loop->reasons, (lw_reason){id, stmt->origin.range, message, NULL});
    return loop;
}

static lw_loop *follow(struct lw_recipe *recipe)
{
    lw_loop *loop = lw_lasting_loop(use(recipe));
    loop->recipe = recipe;
    if (loop->trips)
        lw_answer_in_advance(recipe->nest);
    else
        drop(recipe->nest);
    return loop;
}

lw_loop *lw_judge_loop(lw_loop_facts *facts, const lw_stmt *stmt, const lw_loop *whole_loop,
                       bool trusts_subscripts)
{
    if (stmt->function->error)
        return undecidable(facts, stmt, LW_REASON_COMPILE_ERROR,
                           lw_format(facts->arena, "An error may have changed what this function means: %s",
                                     stmt->function->error));
    if (lw_runs_once(stmt))
        return undecidable(facts, stmt, LW_REASON_RUNS_ONCE,
                           "The body runs exactly once, so there are no iterations to share out.");
    struct lw_recipe *recipe = LW_NEW(facts->arena, struct lw_recipe);
    *recipe = (struct lw_recipe){
        .facts = facts,
        .stmt = stmt,
        .whole_loop = whole_loop,
        .trusts_subscripts = trusts_subscripts,
        .counter = whole_loop ? whole_loop->counter : lw_make_var(facts->arena, "iteration", &lw_type_long),

    };
    return follow(recipe);
}

lw_loop *lw_judge_slice(const lw_loop *whole_loop, lw_slicing slicing)
{
    lw_loop_facts *facts = whole_loop->recipe->facts;
    struct lw_recipe *recipe = LW_NEW(facts->arena, struct lw_recipe);
    *recipe = (struct lw_recipe){.facts = facts,
                                 .stmt = whole_loop->stmt,
                                 .whole_loop = whole_loop,
                                 .counter = whole_loop->recipe->counter,
                                 .slicing = slicing};
    return follow(recipe);
}
