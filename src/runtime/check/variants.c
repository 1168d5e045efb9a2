#include "variants.h"

#include <stdlib.h>
#include <string.h>

enum { KIND = 1, SETTINGS, MEANING };
enum { PATH = 1, BEFORE, OLD, NEW };

/* ---- Reading ---- */

static void add_variant(lw_variants *all, const lw_row *row)
{
    lw_variant *variant = &all->items[all->count];
    const lw_variant *before = all->count++ ? variant - 1 : NULL;
    *variant = (lw_variant){.loop = all->loops.count - 1,
                            .settings = row->fields[SETTINGS],
                            .meaning = row->fields[MEANING],
                            .kind = strcmp(row->fields[KIND], "layout") == 0  ? LW_LAYOUT
                                    : strcmp(row->fields[KIND], "block") == 0 ? LW_BLOCK
                                                                              : LW_DROP,
                            .edits.items = (lw_row *)row + 1};
    if (variant->kind == LW_LAYOUT)
        variant->layout = variant;
    else if (variant->kind == LW_BLOCK && before && before->loop == variant->loop)
        variant->layout = before->layout;
}

static bool follows_variant(const lw_variants *all, const lw_row *row)
{
    const lw_rows *edits = all->count ? &all->items[all->count - 1].edits : NULL;
    return edits && edits->items + edits->count == row;
}

lw_variants lw_read_variants(const char *path)
{
    lw_rows rows = lw_read_rows(path);
    lw_variants all = {.loops.items = lw_zeroed(rows.count * sizeof(lw_row)),
                       .items = lw_zeroed(rows.count * sizeof(lw_variant))};
    for (const lw_row *row = rows.items; row < rows.items + rows.count; row++)
        if (lw_row_is(row, "program"))
            all.anchor = row->fields[1];
        else if (lw_row_is(row, "loop"))
            all.loops.items[all.loops.count++] = *row;
        else if (lw_row_is(row, "variant") && all.loops.count)
            add_variant(&all, row);
        else if (lw_row_is(row, "edit") && follows_variant(&all, row) && !strstr(row->fields[PATH], "../"))
            all.items[all.count - 1].edits.count++;
        else
            lw_give_up("%s is damaged, or is another version's. Run `loopwright port` again.",
                       lw_shown(path));
    return all;
}

/* ---- Editing ---- */

typedef struct {
    size_t begin, end;
    const char *text;
} splice;

static const char *unescaped(const char *text)
{
    char *plain = lw_zeroed(strlen(text) + 1);
    for (char *next = plain; *text; text++) {
        bool is_escape = *text == '\\' && text[1];
        text += is_escape;
        *next++ = is_escape && *text == 'n' ? '\n' : is_escape && *text == 't' ? '\t' : *text;
    }
    return plain;
}

/* An edit is placed by its text alone, since the user's own edits may have moved that. */
static bool find_splice(lw_bytes file, const lw_row *edit, splice *found)
{
    const char *before = unescaped(edit->fields[BEFORE]),
               *sought = lw_text("%s%s", before, unescaped(edit->fields[OLD]));
    size_t size = strlen(sought);
    const char *at = file.start && size ? memmem(file.start, file.size, sought, size) : NULL;
    size_t offset = at ? (size_t)(at - file.start) : 0;
    if (!at || memmem(at + 1, file.size - offset - 1, sought, size))
        return false;
    *found = (splice){offset + strlen(before), offset + size, unescaped(edit->fields[NEW])};
    return true;
}

static int by_place(const void *first, const void *second)
{
    const splice *a = first, *b = second;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return a->end != b->end ? (a->end < b->end ? -1 : 1) : strcmp(a->text, b->text);
}

/* False if two of them overlap. The same change from two variants is made once. */
static bool put_spliced(FILE *out, lw_bytes file, splice *splices, size_t count)
{
    qsort(splices, count, sizeof *splices, by_place);
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && by_place(&splices[i - 1], &splices[i]) == 0)
            continue;
        if (splices[i].begin < done)
            return false;
        fwrite(file.start + done, 1, splices[i].begin - done, out);
        fputs(splices[i].text, out);
        done = splices[i].end;
    }
    fwrite(file.start + done, 1, file.size - done, out);
    return true;
}

/* A file that stays as it is keeps its time, so that make does not compile it again. */
static void replace_if_different(const char *path, const char *text, size_t size)
{
    lw_bytes now = lw_map_file(path);
    bool is_same = now.start && now.size == size && memcmp(now.start, text, size) == 0;
    lw_unmap_file(now);
    if (is_same)
        return;
    remove(path);
    FILE *file = fopen(path, "we");
    if (!file || fwrite(text, 1, size, file) != size || fclose(file) != 0)
        lw_give_up("cannot write %s: %m", lw_shown(path));
}

static const char *edit_file(const lw_variants *variants, lw_selection selection, const char *name,
                             lw_bytes file, const char *destination)
{
    size_t count = 0;
    for (size_t loop = 0; loop < variants->loops.count; loop++)
        count += selection[loop] ? selection[loop]->edits.count : 0;
    splice *splices = lw_zeroed(count * sizeof *splices);
    count = 0;
    for (size_t loop = 0; loop < variants->loops.count; loop++)
        for (size_t i = 0; selection[loop] && i < selection[loop]->edits.count; i++) {
            const lw_row *edit = &selection[loop]->edits.items[i];
            if (strcmp(edit->fields[PATH], name) == 0 && !find_splice(file, edit, &splices[count++]))
                return lw_text("It would change lines of %s that you have edited.", lw_shown(name));
        }
    if (!file.start)
        return NULL;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        lw_give_up("out of memory");
    bool fits = put_spliced(out, file, splices, count);
    fclose(out);
    if (fits)
        replace_if_different(destination, text, size);
    free(text);
    return fits ? NULL : "It changes the same lines as a variant that was kept for another loop.";
}

const char *lw_apply_selection(const lw_variants *variants, lw_selection selection, const char *folder,
                               const char *copy)
{
    lw_words names = {0};
    for (const lw_variant *each = variants->items; each < variants->items + variants->count; each++)
        for (size_t i = 0; i < each->edits.count; i++)
            lw_append(&names, each->edits.items[i].fields[PATH]);
    lw_sort(&names);
    const char *refusal = NULL;
    for (size_t i = 0; i < names.count && !refusal; i++) {
        if (i && strcmp(names.items[i - 1], names.items[i]) == 0)
            continue;
        lw_bytes file = lw_map_file(lw_text("%s/%s", folder, names.items[i]));
        refusal =
            edit_file(variants, selection, names.items[i], file, lw_text("%s/%s", copy, names.items[i]));
        lw_unmap_file(file);
    }
    return refusal;
}
