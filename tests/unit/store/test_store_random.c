/* Random segments, compactions and merges, against a table in memory of what must be stored. */
#include "unit.h"

#include "store/store.h"

#include <mbot/random.h>

#include <ftw.h>
#include <stdio.h>

enum { POINTS = 12, SEEDS = 700, SAMPLES = 3, STEPS = 45, TRIALS = 4 };
typedef enum { ABSENT, FAILED, DONE } run_state;

static const char *const OUTCOMES[] = {"low", "high", "error"};
static const char *const COLOURS[] = {"red", "green", "blue"};

typedef struct {
    uint64_t seed, draws;
    bool has_series;
    run_state state[POINTS][SEEDS];
} trial;

static size_t draw(trial *self, size_t below)
{
    return (size_t)(mbot_uniform(self->seed, 0, 0, self->draws++) * (double)below);
}

/* What each run is. Both rise with their argument, and span the 64 bits. */
static uint64_t hash_of(size_t point) { return point * (UINT64_MAX / (POINTS - 1)); }
static uint64_t seed_of(size_t index) { return index < SEEDS - 1 ? index : UINT64_MAX; }
static double value_of(size_t point, size_t index) { return mbot_uniform(point, 1, 0, index); }
/* Only a writer that has the column `later` can store the odd points. */
static int64_t later_of(size_t point) { return point % 2 ? (int64_t)point : 7; }

static char *message_of(size_t point, size_t index) { return mbot_format("%zu,%zu", point, index); }

/* Each writer has its own order of labels and of columns, and perhaps two more columns. */
static catalog random_catalog(trial *self, bool grown)
{
    catalog contents;
    catalog_init(&contents, "toy");
    text_list_intern(&contents.columns.at[COLUMN_VERSION].labels, grown ? "new" : "old");
    for (size_t i = 0, first = draw(self, 3); i < 3; i++)
        text_list_intern(&contents.columns.at[COLUMN_OUTCOME].labels, OUTCOMES[(first + i) % 3]);
    for (size_t i = 0, first = draw(self, 4); i < 4; i++) {
        size_t which = (first + i) % 4;
        if (which == 0)
            catalog_add_column(&contents, "colour", ROLE_PARAMETER, KIND_LABEL, "", "", "red");
        if (which == 1) catalog_add_column(&contents, "value", ROLE_METRIC, KIND_REAL, "", "", "");
        if (which == 2 && grown)
            catalog_add_column(&contents, "later", ROLE_PARAMETER, KIND_INTEGER, "", "", "7");
        if (which == 3 && grown)
            catalog_add_column(&contents, "twice", ROLE_METRIC, KIND_REAL, "", "", "");
    }
    if (self->has_series) {
        text_list_intern(&contents.series, "value");
        text_list_intern(&contents.series, "time");
        contents.samples = SAMPLES;
    }
    return contents;
}

static void set_label(catalog *contents, cell *row, const char *name, const char *label)
{
    long index = catalog_find_column(contents, name);
    row[index].bits = text_list_intern(&contents->columns.at[index].labels, label);
}

static void fill_row(catalog *contents, cell *row, size_t point, size_t index, bool failed)
{
    double value = value_of(point, index);
    row[COLUMN_HASH].bits = hash_of(point);
    row[COLUMN_SEED].bits = seed_of(index);
    row[COLUMN_DIGEST].real = failed ? 0 : value;
    set_label(contents, row, "outcome", OUTCOMES[failed ? 2 : value > 0.5]);
    set_label(contents, row, "colour", COLOURS[point % 3]);
    row[catalog_find_column(contents, "value")].real = value;
    if (catalog_find_column(contents, "later") >= 0) {
        row[catalog_find_column(contents, "later")].integer = later_of(point);
        row[catalog_find_column(contents, "twice")].real = 2 * value;
    }
    for (size_t i = contents->columns.count; i < catalog_row_cells(contents); i++)
        row[i].real = value + (double)(i - contents->columns.count);
    if (failed) LIST_PUSH(&contents->errors, (run_error){row_id(row), message_of(point, index)});
}

static void publish_random_rows(trial *self, const char *output)
{
    bool grown = draw(self, 2);
    catalog contents = random_catalog(self, grown);
    /* A few are longer than a chunk. */
    size_t count = draw(self, draw(self, 12) ? 40 : 9000), cells = catalog_row_cells(&contents);
    cell *rows = mbot_allocate(count * cells, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        size_t point = grown ? draw(self, POINTS) : 2 * draw(self, POINTS / 2);
        size_t index = SEEDS - 1 - draw(self, 1 + draw(self, SEEDS));
        run_state state = draw(self, 4) ? DONE : FAILED;
        fill_row(&contents, rows + i * cells, point, index, state == FAILED);
        self->state[point][index] = GREATER(self->state[point][index], state);
    }
    mbot_error error;
    if (!store_publish(output, &contents, rows, count, &error)) fail_msg("%s", error.message);
    free(rows);
    catalog_free(&contents);
}

static const char *label_in(const catalog *contents, const cell *row, const char *name)
{
    long index = catalog_find_column(contents, name);
    return contents->columns.at[index].labels.at[row[index].integer];
}

static void check_row(const catalog *contents, const cell *row, size_t point, size_t index,
                      bool failed)
{
    double value = value_of(point, index);
    assert_int_equal(row[COLUMN_HASH].bits, hash_of(point));
    assert_int_equal(row[COLUMN_SEED].bits, seed_of(index));
    assert_near(row[COLUMN_DIGEST].real, failed ? 0 : value, 0);
    assert_string_equal(label_in(contents, row, "outcome"), OUTCOMES[failed ? 2 : value > 0.5]);
    assert_string_equal(label_in(contents, row, "colour"), COLOURS[point % 3]);
    assert_near(row[catalog_find_column(contents, "value")].real, value, 0);
    if (catalog_find_column(contents, "later") >= 0) {
        double twice = row[catalog_find_column(contents, "twice")].real;
        assert_int_equal(row[catalog_find_column(contents, "later")].integer, later_of(point));
        assert_true(strcmp(label_in(contents, row, "version"), "old") == 0 ? isnan(twice)
                                                                           : twice == 2 * value);
    }
    for (size_t i = contents->columns.count; i < catalog_row_cells(contents); i++)
        assert_near(row[i].real, value + (double)(i - contents->columns.count), 0);
    if (!failed) return;
    char *message = message_of(point, index);
    assert_string_equal(error_list_find(&contents->errors, row_id(row)), message);
    free(message);
}

static bool check_from(const trial *self, results *stored, size_t first, mbot_error *error)
{
    const cell *row;
    if (!results_start(stored, READ_SERIES, hash_of(first), error)) return false;
    for (size_t point = first; point < POINTS; point++)
        for (size_t index = 0; index < SEEDS; index++) {
            if (self->state[point][index] == ABSENT) continue;
            if (!results_next(stored, &row, error)) return false;
            if (!row) return mbot_fail(error, "a run is missing");
            check_row(results_catalog(stored), row, point, index,
                      self->state[point][index] == FAILED);
        }
    return results_next(stored, &row, error) && (!row || mbot_fail(error, "a run too many"));
}

static bool check_stored(results *stored, void *context, mbot_error *error)
{
    return check_from(context, stored, 0, error) &&
           check_from(context, stored, draw(context, POINTS), error);
}

static bool go_on_by_chance(void *context) { return draw(context, 3) > 0; }

/* A stop half way must leave all as it was. */
static bool fold_by_chance(trial *self, const char *output, mbot_error *error)
{
    store_pulse pulse = {go_on_by_chance, self};
    bool ok = draw(self, 25) ? store_compact(output, pulse, error)
                             : store_merge(output, NULL, false, pulse, error);
    return ok || error->status == MBOT_STOPPED;
}

static bool run_trial(trial *self, const char *output, const char *copy, mbot_error *error)
{
    for (int step = 0; step < STEPS; step++) {
        publish_random_rows(self, output);
        if (!fold_by_chance(self, output, error) ||
            (step % 9 == 8 && !results_read(output, true, check_stored, self, error)))
            return false;
    }
    publish_random_rows(self, copy);
    text_list others = {.at = (char *[]){(char *)output}, .count = 1};
    return store_merge(copy, &others, false, (store_pulse){0}, error) &&
           results_read(copy, true, check_stored, self, error);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

TEST(what_is_read_is_what_was_published)
{
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        char folder[] = "store-XXXXXX";
        assert_non_null(mkdtemp(folder));
        char *output = mbot_format("%s/out.h5", folder), *copy = mbot_format("%s/copy.h5", folder);
        trial self = {.seed = seed, .has_series = seed % 2};
        mbot_error error;
        bool ok = run_trial(&self, output, copy, &error);
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
        free(output), free(copy);
        if (!ok) fail_msg("trial %" PRIu64 ": %s", seed, error.message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_read_is_what_was_published)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
