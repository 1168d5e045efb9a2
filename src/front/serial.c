/* An image as bytes. One description of each node serves for writing and for reading. */
#include "front/image.h"

#include <string.h>

typedef struct {
    lw_image *image;
    GString *out; /* null when reading */
    lw_arena *arena;
    const uint8_t *next, *end;
    bool ended_early;
} codec;

/* Seven bits to a byte, low bits first. */
static uint64_t number(codec *c, uint64_t value)
{
    if (c->out) {
        uint64_t rest = value;
        for (; rest > 127; rest >>= 7)
            g_string_append_c(c->out, (char)(rest | 128));
        g_string_append_c(c->out, (char)rest);
        return value;
    }
    value = 0;
    for (int shift = 0; c->next < c->end && shift < 64; shift += 7) {
        value |= (uint64_t)(*c->next & 127) << shift;
        if (*c->next++ < 128)
            return value;
    }
    c->ended_early = true;
    return 0;
}

/* When reading, the result points into the input. */
static const char *bytes(codec *c, const char *data, size_t *size)
{
    size_t count = number(c, data ? *size + 1 : 0);
    if (!count)
        return NULL;
    *size = count - 1;
    if (c->out) {
        g_string_append_len(c->out, data, (gssize)*size);
        return data;
    }
    if (*size > (size_t)(c->end - c->next)) {
        c->ended_early = true;
        return NULL;
    }
    c->next += *size;
    return (const char *)c->next - *size;
}

static const char *sized_text(codec *c, const char *data, size_t size)
{
    data = bytes(c, data, &size);
    return c->out || !data ? data : memcpy(lw_alloc(c->arena, size + 1), data, size);
}

#define NUMBER(field) ((field) = (__typeof__(field))number(c, (uint64_t)(field)))
#define TEXT(field) ((field) = sized_text(c, field, (field) ? strlen(field) : 0))

#define LINK(table, id_type, field)                                                                          \
    do {                                                                                                     \
        size_t id = number(c, c->out && (field) ? ((const id_type *)(field))->id : 0);                       \
        if (!c->out && id && id <= c->image->table.count)                                                    \
            (field) = (void *)c->image->table.items[id - 1];                                                 \
    } while (0)
#define SOURCE(field) LINK(files, lw_file_entry, field)
#define TYPE(field) LINK(types, lw_type_entry, field)
#define RECORD(field) LINK(records, lw_record_entry, field)
#define VAR(field) LINK(vars, lw_var, field)
#define FUNCTION(field) LINK(functions, lw_function, field)
#define EXPR(field) LINK(exprs, lw_expr, field)
#define STMT(field) LINK(stmts, lw_stmt, field)

/* Transfers a vector's length, and when reading makes room for just so many. */
#define LENGTH(vec)                                                                                          \
    do {                                                                                                     \
        NUMBER((vec).count);                                                                                 \
        if (!c->out && (vec).count) {                                                                        \
            (vec).items = lw_alloc(c->arena, sizeof(__typeof__(*(vec).items)[1]) * (vec).count);             \
            (vec).capacity = (vec).count;                                                                    \
        }                                                                                                    \
    } while (0)

#define LIST(vec, TRANSFER)                                                                                  \
    do {                                                                                                     \
        LENGTH(vec);                                                                                         \
        LW_EACH(item, vec)                                                                                   \
            TRANSFER(*item);                                                                                 \
    } while (0)

/* Every node exists before any is read, so that links may point forwards. */
#define TABLE(vec, entry_type)                                                                               \
    do {                                                                                                     \
        LENGTH(vec);                                                                                         \
        void *nodes = c->out ? NULL : LW_NEW_ARRAY(c->arena, entry_type, (vec).count);                       \
        for (size_t i = 0; nodes && i < (vec).count; i++)                                                    \
            (vec).items[i] = (entry_type *)nodes + i;                                                        \
    } while (0)

static void transfer_range(codec *c, lw_range *range)
{
    SOURCE(range->file);
    NUMBER(range->begin);
    range->end = range->begin + (uint32_t)number(c, range->end - range->begin);
    NUMBER(range->line);
    NUMBER(range->column);
}

static void transfer_origin(codec *c, lw_origin *origin)
{
    NUMBER(origin->exact);
    NUMBER(origin->from_macro);
    transfer_range(c, &origin->range);
    if (origin->from_macro)
        transfer_range(c, &origin->spelling);
    else
        origin->spelling = origin->range;
}

static void transfer_file(codec *c, lw_file *file)
{
    TEXT(file->path);
    TEXT(file->real_path);
    file->text = bytes(c, file->text, &file->size);
    NUMBER(file->is_system);
}

static void transfer_type(codec *c, lw_type *type)
{
    NUMBER(type->kind);
    TEXT(type->name);
    NUMBER(type->size);
    NUMBER(type->align);
    NUMBER(type->is_signed);
    NUMBER(type->is_const);
    NUMBER(type->is_volatile);
    NUMBER(type->is_restrict);
    TYPE(type->target);
    NUMBER(type->length);
    EXPR(type->variable_length);
    RECORD(type->record);
    LIST(type->parameters, TYPE);
    NUMBER(type->is_variadic);
    NUMBER(type->has_prototype);
}

static void transfer_record(codec *c, lw_record_entry *entry)
{
    TEXT(entry->layout);
    TEXT(entry->record.name);
    NUMBER(entry->record.is_union);
    NUMBER(entry->record.is_complete);
    LENGTH(entry->record.fields);
    LW_EACH(field, entry->record.fields) {
        TEXT(field->name);
        TYPE(field->type);
        NUMBER(field->offset);
        NUMBER(field->bit_offset);
        NUMBER(field->bit_width);
    }
}

static void transfer_var(codec *c, lw_var_entry *entry)
{
    lw_var *var = &entry->var;
    NUMBER(entry->is_defined);
    TEXT(var->name);
    TYPE(var->type);
    NUMBER(var->storage);
    transfer_origin(c, &var->origin);
    FUNCTION(var->function);
    STMT(var->declaration);
    EXPR(var->init);
    NUMBER(var->is_register);
    NUMBER(var->is_thread_local);
    NUMBER(var->address_taken);
}

static void transfer_function(codec *c, lw_function_entry *entry)
{
    lw_function *function = &entry->function;
    NUMBER(entry->yields);
    TEXT(entry->fingerprint);
    NUMBER(entry->uses_as_value);
    TEXT(function->name);
    TYPE(function->type);
    transfer_origin(c, &function->origin);
    STMT(function->body);
    LIST(function->parameters, VAR);
    NUMBER(function->is_static);
    NUMBER(function->is_noreturn);
    NUMBER(function->runs_unasked);
    TEXT(function->error);
}

static void transfer_offsets(codec *c, lw_expr *expr)
{
    int64_t *offsets =
        c->out ? (int64_t *)expr->offsets : LW_NEW_ARRAY(c->arena, int64_t, expr->operands.count);
    for (size_t i = 0; i < expr->operands.count; i++)
        NUMBER(offsets[i]);
    expr->offsets = offsets;
}

static void transfer_payload(codec *c, lw_expr *expr)
{
    switch (expr->kind) {
    case LW_EXPR_VAR:
    case LW_EXPR_LITERAL:
        VAR(expr->var);
        break;
    case LW_EXPR_FUNCTION:
        FUNCTION(expr->function);
        break;
    case LW_EXPR_ASSIGN:
    case LW_EXPR_SIZEOF:
        TYPE(expr->operand_type);
        break;
    case LW_EXPR_STATEMENTS:
        STMT(expr->body);
        break;
    case LW_EXPR_INIT:
        transfer_offsets(c, expr);
        break;
    case LW_EXPR_MEMBER:
        if (c->out)
            number(c, expr->field - expr->operands.items[0]->type->record->fields.items);
        else
            NUMBER(expr->integer);
        break;
    case LW_EXPR_INT:
    case LW_EXPR_FLOAT:
        NUMBER(expr->integer);
        break;
    default:
        break;
    }
}

static void transfer_expr(codec *c, lw_expr *expr)
{
    NUMBER(expr->kind);
    NUMBER(expr->op);
    NUMBER(expr->is_implicit);
    NUMBER(expr->is_postfix);
    TYPE(expr->type);
    transfer_origin(c, &expr->origin);
    LIST(expr->operands, EXPR);
    if (expr->kind == LW_EXPR_STRING)
        expr->text = sized_text(c, expr->text, expr->type ? expr->type->size : 0);
    else
        TEXT(expr->text);
    transfer_payload(c, expr);
}

static void transfer_stmt(codec *c, lw_stmt *stmt)
{
    NUMBER(stmt->kind);
    transfer_origin(c, &stmt->origin);
    FUNCTION(stmt->function);
    STMT(stmt->parent);
    EXPR(stmt->expr);
    EXPR(stmt->step);
    STMT(stmt->init);
    STMT(stmt->body);
    STMT(stmt->otherwise);
    STMT(stmt->target);
    LIST(stmt->children, STMT);
    LIST(stmt->vars, VAR);
    LIST(stmt->lengths, EXPR);
    TEXT(stmt->text);
    NUMBER(stmt->low);
    NUMBER(stmt->high);
}

static void transfer_diagnostic(codec *c, lw_diagnostic *diagnostic)
{
    TEXT(diagnostic->id);
    TEXT(diagnostic->path);
    NUMBER(diagnostic->line);
    NUMBER(diagnostic->column);
    TEXT(diagnostic->message);
    TEXT(diagnostic->remedy);
}

static void transfer_tables(codec *c, lw_image *image)
{
    TABLE(image->files, lw_file_entry);
    TABLE(image->types, lw_type_entry);
    TABLE(image->records, lw_record_entry);
    TABLE(image->vars, lw_var_entry);
    TABLE(image->functions, lw_function_entry);
    TABLE(image->exprs, lw_expr);
    TABLE(image->stmts, lw_stmt);
    LENGTH(image->errors);
}

static void transfer_image(codec *c, lw_image *image)
{
    transfer_tables(c, image);
    LW_EACH(each, image->files)
        transfer_file(c, &(*each)->file);
    LW_EACH(each, image->types)
        transfer_type(c, &(*each)->type);
    LW_EACH(each, image->records)
        transfer_record(c, *each);
    LW_EACH(each, image->vars)
        transfer_var(c, *each);
    LW_EACH(each, image->functions)
        transfer_function(c, *each);
    LW_EACH(each, image->exprs)
        transfer_expr(c, *each);
    LW_EACH(each, image->stmts)
        transfer_stmt(c, *each);
    LW_EACH(each, image->errors)
        transfer_diagnostic(c, each);
}

GBytes *lw_image_write(lw_image *image)
{
    codec c = {.image = image, .out = g_string_new("")};
    transfer_image(&c, image);
    return g_string_free_to_bytes(c.out);
}

lw_image *lw_image_read(lw_arena *arena, GBytes *serial)
{
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(serial, &size);
    if (!size)
        return NULL;
    codec c = {.image = LW_NEW(arena, lw_image), .arena = arena, .next = data, .end = data + size};
    transfer_image(&c, c.image);
    return c.ended_early ? NULL : c.image;
}
