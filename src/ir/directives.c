#include "ir/directives.h"

static lw_directive_list listed(GHashTable *lists, const lw_stmt *stmt)
{
    const lw_directive_list *list = g_hash_table_lookup(lists, stmt);
    return list ? *list : (lw_directive_list){0};
}

lw_directive_list lw_directives_before(const lw_directives *directives, const lw_stmt *stmt)
{
    return listed(directives->before, stmt);
}

lw_directive_list lw_directives_closing(const lw_directives *directives, const lw_stmt *block)
{
    return listed(directives->closing, block);
}

bool lw_has_statement(const lw_directive *directive)
{
    return directive->stmt && (directive->parts & LW_PARTS_WITH_STATEMENTS);
}

const lw_directive *lw_directive_around(const lw_directives *directives, const lw_stmt *stmt)
{
    for (; stmt; stmt = stmt->parent) {
        lw_directive_list list = lw_directives_before(directives, stmt);
        for (size_t i = list.count; i-- > 0;)
            if (lw_has_statement(list.items[i]))
                return list.items[i];
    }
    return NULL;
}

const lw_directive *lw_enclosing(const lw_directive *directive, unsigned parts)
{
    while (directive && !(directive->parts & parts))
        directive = directive->outer;
    return directive;
}

const lw_clause *lw_clause_named(const lw_directive *directive, const char *name)
{
    LW_EACH(clause, directive->clauses)
        if (g_str_equal(clause->name, name))
            return clause;
    return NULL;
}

const lw_item *lw_item_for(const lw_directive *directive, lw_clause_kind kind, const lw_var *var,
                           const lw_clause **clause)
{
    LW_EACH(each, directive->clauses)
        LW_EACH(item, each->items)
            if (each->kind == kind && item->var == var) {
                if (clause)
                    *clause = each;
                return item;
            }
    return NULL;
}
