/* Braced lists, flattened into stores at offsets. libclang shows them as written, so this follows C's rules
 * for designators and for braces that are left out. */
#include "front/lower.h"

#include "ir/tree.h"

#include <string.h>

/* A place in an aggregate: its member or element number `index`. */
typedef struct {
    const lw_type *type;
    int64_t offset, index;
} position;

typedef struct {
    const lw_type *type; /* null past the end */
    int64_t offset;
    bool is_bit_field;
} subobject;

typedef struct {
    lw_lowering *l;
    lw_exprs values;
    LW_VEC(int64_t) offsets;
    int64_t highest;
    const char *unmodelled; /* why the offsets do not tell the whole story */
} flattener;

static bool is_aggregate(const lw_type *type)
{
    return type->kind == LW_TYPE_ARRAY || type->kind == LW_TYPE_RECORD;
}

static position *innermost(GArray *path)
{
    return &g_array_index(path, position, path->len - 1);
}

static subobject subobject_at(const position *at)
{
    const lw_type *type = at->type;
    if (type->kind == LW_TYPE_ARRAY && (type->length < 0 || at->index < type->length))
        return (subobject){type->target, at->offset + at->index * type->target->size, false};
    if (type->kind == LW_TYPE_RECORD && (size_t)at->index < type->record->fields.count) {
        const lw_field *field = &type->record->fields.items[at->index];
        return (subobject){field->type, at->offset + field->offset, field->bit_width > 0};
    }
    return (subobject){!is_aggregate(type) && at->index == 0 ? type : NULL, at->offset, false};
}

static void enter(GArray *path, subobject object)
{
    position first = {object.type, object.offset, 0};
    g_array_append_val(path, first);
}

static void advance(GArray *path)
{
    for (;;) {
        position *at = innermost(path);
        bool is_union = at->type->record && at->type->record->is_union;
        at->index = is_union ? (int64_t)at->type->record->fields.count : at->index + 1;
        if (path->len == 1 || subobject_at(at).type)
            return;
        g_array_set_size(path, path->len - 1);
    }
}

static bool initialises_whole(const lw_expr *value, const lw_type *type)
{
    if (type->kind == LW_TYPE_ARRAY)
        return value->kind == LW_EXPR_STRING && lw_is_integer(type->target);
    return type->kind != LW_TYPE_RECORD || value->type->record == type->record;
}

static const lw_expr *converted(lw_lowering *l, const lw_expr *value, const lw_type *type)
{
    if (type->kind != LW_TYPE_ARRAY)
        return lw_convert(l, lw_as_value(l, value), type);
    return lw_is_place(value) ? lw_wrap_expr(l, LW_EXPR_LOAD, value->type, value) : value;
}

static void store(flattener *f, subobject object, const lw_expr *value)
{
    const lw_expr *bare = lw_skip_casts(value);
    if (object.is_bit_field && bare->kind == LW_EXPR_INT && bare->integer == 0 &&
        object.offset >= f->highest && !f->unmodelled)
        return;
    if (object.is_bit_field)
        f->unmodelled = "bit-field initialiser";
    else if (!object.type || object.type->kind == LW_TYPE_OPAQUE)
        f->unmodelled = "unusual initialiser";
    LW_PUSH(f->l->arena, f->values,
            object.type ? converted(f->l, value, object.type) : lw_as_value(f->l, value));
    LW_PUSH(f->l->arena, f->offsets, object.offset);
    f->highest = MAX(f->highest, object.offset + 1);
}

/* `[1 ... 3]` has the same children as `[1][3]`. */
static bool follows_bracket(lw_lowering *l, CXCursor index)
{
    lw_range range = lw_origin_of(l, index).range;
    if (!range.file || !range.file->text)
        return false;
    while (range.begin > 0 && g_ascii_isspace(range.file->text[range.begin - 1]))
        range.begin--;
    return range.begin > 0 && range.file->text[range.begin - 1] == '[';
}

static bool designate_member(GArray *path, const char *name)
{
    for (;;) {
        position *at = innermost(path);
        const lw_field *field = lw_field_towards(at->type, name);
        if (!field)
            return false;
        at->index = field - at->type->record->fields.items;
        if (*field->name)
            return true;
        enter(path, subobject_at(at));
    }
}

/* Points `path` at what the designators name. */
static bool designate(lw_lowering *l, GArray *path, const CXCursor *designators, size_t count)
{
    g_array_set_size(path, 1);
    bool is_first = true;
    for (size_t i = 0; i < count; i++) {
        bool is_member = designators[i].kind == CXCursor_MemberRef;
        const char *name = is_member ? lw_cursor_name(l, clang_getCursorReferenced(designators[i])) : NULL;
        if (is_member && !*name)
            continue;
        if (!is_first && !subobject_at(innermost(path)).type)
            return false;
        if (!is_first)
            enter(path, subobject_at(innermost(path)));
        is_first = false;
        if (is_member ? !designate_member(path, name)
                      : innermost(path)->type->kind != LW_TYPE_ARRAY ||
                            (i > 0 && designators[i - 1].kind != CXCursor_MemberRef &&
                             !follows_bracket(l, designators[i])) ||
                            !lw_evaluate_integer(designators[i], &innermost(path)->index))
            return false;
    }
    return true;
}

/* Returns the value of one item of a list, having followed its designators if it has any. */
static CXCursor follow_designators(flattener *f, GArray *path, CXCursor item)
{
    if (item.kind != CXCursor_UnexposedExpr || clang_getCursorType(item).kind != CXType_Void)
        return item;
    g_auto(lw_cursors) parts;
    lw_children(item, &parts);
    if (!designate(f->l, path, parts.items, parts.count ? parts.count - 1 : 0)) {
        f->unmodelled = "range designator";
        g_array_set_size(path, 1);
    }
    return parts.count ? parts.items[parts.count - 1] : item;
}

/* A nested list sets all of its object, also what an earlier designator had set. */
static void note_overwriting(flattener *f, subobject object)
{
    if (object.offset < f->highest)
        LW_EACH(offset, f->offsets)
            if (*offset >= object.offset && *offset < object.offset + object.type->size)
                f->unmodelled = "repeated initialiser";
}

static void flatten_list(flattener *f, CXCursor list, subobject whole);

static void flatten_item(flattener *f, GArray *path, CXCursor item)
{
    subobject object = subobject_at(innermost(path));
    if (item.kind == CXCursor_InitListExpr) {
        if (object.is_bit_field || !object.type)
            f->unmodelled = "unusual initialiser";
        object.type = object.type ? object.type : f->l->int_type;
        note_overwriting(f, object);
        flatten_list(f, item, object);
        return;
    }
    const lw_expr *value = lw_lower_expr(f->l, item);
    const position *outer = innermost(path);
    if (outer->index == 0 && outer->type->kind == LW_TYPE_ARRAY && initialises_whole(value, outer->type))
        object = (subobject){outer->type, outer->offset, false}; /* char text[] = {"..."} */
    while (object.type && !initialises_whole(value, object.type)) {
        enter(path, object);
        object = subobject_at(innermost(path));
    }
    store(f, object, value);
}

static void flatten_list(flattener *f, CXCursor list, subobject whole)
{
    if (!lw_descend(f->l, 2))
        return;
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(position));
    enter(path, whole);
    g_auto(lw_cursors) items;
    lw_expr_children(list, &items);
    for (size_t i = 0; i < items.count; i++) {
        flatten_item(f, path, follow_designators(f, path, items.items[i]));
        advance(path);
    }
    f->l->depth -= 2;
}

const lw_expr *lw_lower_initialiser(lw_lowering *l, CXCursor cursor, const lw_type *type)
{
    if (cursor.kind != CXCursor_InitListExpr)
        return converted(l, lw_lower_expr(l, cursor), type);
    flattener f = {.l = l};
    flatten_list(&f, cursor, (subobject){type, 0, false});
    lw_origin origin = lw_origin_of(l, cursor);
    if (!f.unmodelled && !is_aggregate(type) && f.values.count == 1)
        return f.values.items[0];
    lw_expr *list = lw_new_expr(l, f.unmodelled ? LW_EXPR_OPAQUE : LW_EXPR_INIT, type, &origin);
    list->text = f.unmodelled;
    list->operands = f.values;
    list->offsets = f.unmodelled ? NULL : f.offsets.items;
    return list;
}
