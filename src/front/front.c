#include "front/front.h"

#include "base/error.h"
#include "front/cache.h"
#include "front/ids.h"
#include "front/link.h"

#include <string.h>

/* An error in a header is the same error in each unit that includes it. */
static void add_error(lw_arena *arena, lw_program *program, GHashTable *seen, const lw_diagnostic *error)
{
    if (g_hash_table_add(
            seen, lw_format(arena, "%s:%u:%u:%s", error->path, error->line, error->column, error->message)))
        LW_PUSH(arena, program->errors, *error);
}

static lw_image *take_image(lw_arena *arena, lw_unit_cache *cache, lw_job *job)
{
    lw_image *image = job->image ? lw_image_read(arena, job->image) : NULL;
    if (image) {
        lw_remember_image(cache, job, image);
        image->unit = LW_NEW(arena, lw_unit);
        *image->unit = (lw_unit){.directory = job->directory,
                                 .flags = job->flags,
                                 .overflow_wraps = lw_is_switched_on(job->flags, "wrapv") ||
                                                   lw_is_switched_on(job->flags, "no-strict-overflow")};
    } else if (!job->failure.id)
        job->failure = (lw_diagnostic){LW_ERROR_PARSER_FAILED,
                                       job->path,
                                       0,
                                       0,
                                       "the parser stopped before it had finished",
                                       "check that memory is free, and try again"};
    return image;
}

static void note_several_mains(lw_arena *arena, lw_program *program)
{
    lw_strings paths = {0};
    LW_EACH(function, program->functions)
        if ((*function)->body && strcmp((*function)->name, "main") == 0)
            LW_PUSH(arena, paths, (*function)->unit->file->path);
    if (paths.count > 1)
        LW_PUSH(arena, program->notes,
                (lw_diagnostic){
                    LW_NOTE_SEVERAL_MAINS, paths.items[1], 0, 0,
                    lw_format(
                        arena,
                        "%zu files define main, among them this one and %s, so the input is several programs",
                        paths.count, paths.items[0]),
                    "to port one, name only its files"});
}

/* Drops each image whose file was only found in a folder, and is included by one that is kept. */
static void drop_included(lw_jobs *jobs, lw_image **images)
{
    g_autoptr(GHashTable) guesses = g_hash_table_new(g_str_hash, g_str_equal);
    LW_EACH(job, *jobs)
        if (job->is_guess)
            g_hash_table_insert(guesses, (char *)job->real_path, job);
    for (size_t i = 0; i < jobs->count; i++)
        for (size_t header = 1; images[i] && header < images[i]->files.count; header++) {
            lw_job *included = g_hash_table_lookup(guesses, images[i]->files.items[header]->file.real_path);
            if (included) {
                images[included - jobs->items] = NULL;
                included->failure.id = NULL;
            }
        }
}

static void link_jobs(lw_arena *arena, lw_unit_cache *cache, lw_jobs *jobs, lw_program *program)
{
    lw_image **images = (lw_image **)lw_alloc(arena, jobs->count * sizeof(void *));
    for (size_t i = 0; i < jobs->count; i++)
        images[i] = take_image(arena, cache, &jobs->items[i]);
    drop_included(jobs, images);
    lw_linker *linker = lw_linker_new(arena, program);
    GHashTable *seen = lw_string_map(arena);
    for (size_t i = 0; i < jobs->count; i++) {
        if (images[i]) {
            LW_EACH(each, images[i]->errors)
                add_error(arena, program, seen, each);
            lw_linker_add(linker, images[i]);
        } else if (jobs->items[i].failure.id)
            add_error(arena, program, seen, &jobs->items[i].failure);
        g_bytes_unref(jobs->items[i].image);
    }
    lw_linker_finish(linker);
}

const lw_program *lw_front_load(lw_arena *arena, const lw_input *input, GError **error)
{
    lw_program *program = LW_NEW(arena, lw_program);
    lw_jobs jobs = {0};
    if (!lw_find_jobs(arena, input, program, &jobs, error))
        return NULL;
    lw_recall_images(input->cache, &jobs);
    if (!lw_run_jobs(arena, &jobs, LW_PARSE_SECONDS, input->progress)) {
        LW_EACH(job, jobs)
            g_bytes_unref(job->image);
        lw_fail(error, "the analysis was cancelled");
        return NULL;
    }
    link_jobs(arena, input->cache, &jobs, program);
    note_several_mains(arena, program);
    LW_EACH(note, program->notes)
        program->is_whole &= strcmp(note->id, LW_NOTE_OTHER_LANGUAGE) != 0;
    return program;
}
