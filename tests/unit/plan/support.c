#include "support.h"

#include "base/files.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char *scratch, *listing;
static plan *current;

int enter_scratch(void **fixture)
{
    (void)fixture;
    char *program = realpath("/proc/self/exe", NULL), *folder = mbot_folder_of(program);
    char *plugin = mbot_join_path(folder, "plan_probe.so");
    scratch = mbot_join_path(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "mbot-plan-XXXXXX");
    bool failed =
        !mkdtemp(scratch) || chdir(scratch) || mkdir("sub", 0700) || symlink(plugin, "probe.so");
    free(program);
    free(folder);
    free(plugin);
    return failed;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int leave_scratch(void **fixture)
{
    (void)fixture;
    plan_free(current);
    free(listing);
    int failed = nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(scratch);
    return failed;
}

void put_file(const char *path, const char *text)
{
    unlink(path);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static plan *try_request(plan_request request, mbot_error *error)
{
    plan_free(current);
    return current = plan_load(&request, error);
}

static plan_request with_file(const char *yaml, plan_request request)
{
    if (!request.model) request.model = "probe.so";
    if (!yaml) return request;
    if (!request.experiment) request.experiment = "e.yaml";
    put_file(request.experiment, yaml);
    return request;
}

plan *load_request(plan_request request)
{
    mbot_error error;
    if (!try_request(request, &error)) fail_msg("%s", error.message);
    return current;
}

plan *load_with(const char *yaml, plan_request request)
{
    return load_request(with_file(yaml, request));
}

const char *refusal_with(const char *yaml, plan_request request)
{
    static mbot_error error;
    if (try_request(with_file(yaml, request), &error) && plan_check(current, 1000, NULL, &error))
        fail_msg("accepted: %.300s", yaml ? yaml : "the command line");
    assert_int_equal(error.status, MBOT_BAD_INPUT);
    return error.message;
}

static void print_values(FILE *out, const plan_facts *facts, const plan_point *point)
{
    const char *joint = "";
    char text[MBOT_VALUE_TEXT];
    for (int i = 0; i < (int)mbot_describe(facts->simulator)->parameters; i++) {
        if (!facts->swept[i]) continue;
        fprintf(out, "%s%s", joint, mbot_value_format(facts->simulator, i, point->values[i], text));
        joint = ",";
    }
}

/* Also holds every plan that it lists to its counts and hashes. */
static const char *list_points(const plan *loaded, bool seeds)
{
    const plan_facts *facts = plan_describe(loaded);
    size_t size;
    free(listing);
    FILE *out = open_memstream(&listing, &size);
    plan_cursor *cursor = plan_cursor_new(loaded);
    uint64_t points = 0, runs = 0;
    for (plan_point point; plan_cursor_next(cursor, &point); points++) {
        assert_int_equal(point.hash, mbot_point_hash(facts->simulator, point.values));
        if (points) fputc(' ', out);
        if (!seeds) print_values(out, facts, &point);
        for (size_t i = 0; i < point.seed_ranges; i++) {
            seed_range range = point.seeds[i];
            runs += range.last - range.first + 1;
            if (seeds)
                fprintf(out, "%s%" PRIu64 "-%" PRIu64, i ? "," : "", range.first, range.last);
        }
    }
    plan_cursor_free(cursor);
    fclose(out);
    assert_int_equal(points, facts->points);
    assert_int_equal(runs, facts->runs);
    return listing;
}

const char *points_of(const plan *loaded) { return list_points(loaded, false); }
const char *seeds_of(const plan *loaded) { return list_points(loaded, true); }

mbot_value *column_of(const plan *loaded, int parameter, size_t count)
{
    mbot_value *column = mbot_allocate(count, sizeof *column);
    plan_cursor *cursor = plan_cursor_new(loaded);
    for (size_t i = 0; i < count; i++) {
        plan_point point;
        assert_true(plan_cursor_next(cursor, &point));
        column[i] = point.values[parameter];
    }
    plan_cursor_free(cursor);
    return column;
}
