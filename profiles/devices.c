#include "profiles/devices.h"

#include "profiles/database.h"
#include "profiles/probes/probes.h"

#include <jansson.h>
#include <math.h>

/* A probe prints a line for each figure: its name, a tab and its value. */
static void add_figures(lw_arena *arena, const char *printed, lw_device_profile *profile)
{
    g_auto(GStrv) lines = g_strsplit(printed, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *value = strchr(*line, '\t');
        if (!value)
            continue;
        *value++ = '\0';
        double number = g_ascii_strtod(value, NULL);
        if (g_str_equal(*line, "name"))
            profile->name = lw_arena_adopt(arena, g_utf8_make_valid(value, -1), g_free);
        else if (isfinite(number) && number > 0)
            LW_PUSH(arena, profile->figures, (lw_figure){lw_strdup(arena, *line), number});
    }
}

/* `build` makes the file "probe". */
static bool run_probe(const lw_workshop *workshop, const lw_strings *build, lw_device_profile *profile,
                      GError **error)
{
    lw_strings probe = {0};
    LW_PUSH(workshop->arena, probe, "./probe");
    if (!lw_workshop_unpack(workshop, lw_probes_get_resource(), "probes", error) ||
        !lw_run_quietly(workshop, workshop->folder, build, error))
        return false;
    const char *printed = lw_run_quietly(workshop, workshop->folder, &probe, error);
    if (!printed)
        return false;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    profile->measured = lw_arena_adopt(workshop->arena, g_date_time_format(now, "%FT%TZ"), g_free);
    profile->name = profile->name ? profile->name : "";
    add_figures(workshop->arena, printed, profile);
    return true;
}

bool lw_calibrate_host(const lw_workshop *workshop, lw_device_profile *profile, GError **error)
{
    lw_strings build = {0};
    lw_add_words(workshop->arena, &build, "cc", "-O3", "-march=native", "-fopenmp", "probes/host.c", "-o",
                 "probe", "-lm", NULL);
    return run_probe(workshop, &build, profile, error);
}

bool lw_calibrate_device(const lw_workshop *workshop, lw_device_profile *profile, GError **error)
{
    lw_strings build = {0};
    lw_add_words(workshop->arena, &build, "nvcc", "-O3", "-arch=native", "probes/device.cu", "-o", "probe",
                 NULL);
    return run_probe(workshop, &build, profile, error);
}

bool lw_read_device_profile(lw_arena *arena, const lw_document *document, lw_device_profile *profile,
                            GError **error)
{
    profile->name = json_string_value(json_object_get(document->root, "name"));
    profile->measured = json_string_value(json_object_get(document->root, "measured"));
    json_t *figures = json_object_get(document->root, "figures");
    if (!profile->name || !profile->measured || !json_object_size(figures))
        return lw_bad_field(document,
                            !profile->name       ? "name"
                            : !profile->measured ? "measured"
                                                 : "figures",
                            error);
    for (void *at = json_object_iter(figures); at; at = json_object_iter_next(figures, at)) {
        lw_figure figure = {json_object_iter_key(at), json_number_value(json_object_iter_value(at))};
        if (figure.value <= 0)
            return lw_bad_field(document, figure.name, error);
        LW_PUSH(arena, profile->figures, figure);
    }
    return true;
}

bool lw_write_device_profile(lw_arena *arena, const lw_device_profile *profile, const char *path,
                             GError **error)
{
    json_t *root = lw_new_document(arena, LW_DOCUMENT_DEVICE), *figures = json_object();
    LW_EACH(figure, profile->figures)
        json_object_set_new(figures, figure->name, json_real(figure->value));
    json_object_update_new(root, json_pack("{ss ss so}", "name", profile->name, "measured", profile->measured,
                                           "figures", figures));
    g_autofree char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    return g_file_set_contents(path, lw_format(arena, "%s\n", text), -1, error);
}

bool lw_store_device_profile(lw_store *store, const lw_device_profile *profile, GError **error)
{
    lw_begin_writing(store);
    lw_finish(store, lw_query(store, "INSERT INTO devices (name, measured) VALUES (?, ?)", "tt",
                              profile->name, profile->measured));
    gint64 number = sqlite3_last_insert_rowid(store->database);
    LW_EACH(figure, profile->figures)
        lw_finish(store, lw_query(store, "INSERT INTO device_figures VALUES (?, ?, ?)", "itd", number,
                                  figure->name, figure->value));
    return lw_end_transaction(store, error);
}

bool lw_load_device_profile(lw_store *store, lw_device_profile *profile, GError **error)
{
    lw_begin_reading(store);
    sqlite3_stmt *row =
        lw_query(store,
                 "SELECT devices.name, measured, device_figures.name, value FROM devices "
                 "JOIN device_figures ON device = number WHERE number = (SELECT max(number) FROM devices)",
                 "");
    while (lw_next_row(store, row)) {
        profile->name = lw_column_text(store, row, 0);
        profile->measured = lw_column_text(store, row, 1);
        LW_PUSH(store->arena, profile->figures,
                (lw_figure){lw_column_text(store, row, 2), sqlite3_column_double(row, 3)});
    }
    return lw_end_transaction(store, error);
}
