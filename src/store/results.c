/* Opening an output together with its segments. */
#include "store/results.h"

#include "base/files.h"
#include "store/parts.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 50, MOST_LINKS = 40 };

results *results_new(void) { return mbot_allocate(1, sizeof(results)); }

void results_close(results *self)
{
    if (!self) return;
    for (size_t i = 0; i < self->sources.count; i++) {
        source_close(self->sources.at[i]);
        free(self->sources.at[i]);
    }
    text_list_free(&self->segments);
    text_list_free(&self->damaged);
    catalog_free(&self->contents);
    free(self->sources.at), free(self->heap.at), free(self->row), free(self);
}

const catalog *results_catalog(const results *self)
{
    return self->contents.model ? &self->contents : NULL;
}

static bool open_source(results *self, const char *path, mbot_error *error)
{
    LIST_PUSH(&self->sources, mbot_allocate(1, sizeof(source)));
    return source_open(self->sources.at[self->sources.count - 1], path, error);
}

static bool absorb_sources(results *self, size_t first, mbot_error *error)
{
    for (size_t i = first; i < self->sources.count; i++) {
        source *added = self->sources.at[i];
        if (!self->contents.model)
            catalog_init(&self->contents, added->contents.model);
        else if (!catalog_check_fit(&self->contents, &added->contents, error) ||
                 !(self->any_revision ||
                   builds_check_revision(self->contents.model, &self->contents.builds,
                                         &added->contents.builds, error)))
            return mbot_blame(error, "%s does not go with %s", added->path,
                              self->sources.at[0]->path);
        catalog_absorb(&self->contents, &added->contents);
        catalog_drop_inputs(&added->contents);
        error_list_clear(&added->contents.errors);
    }
    return true;
}

static void warn_of_damage(const char *path)
{
    static text_list warned;
    if (text_list_find(&warned, path) >= 0) return;
    text_list_intern(&warned, path);
    fprintf(stderr,
            "mbot: warning: the segment %s is damaged and is left out; `mbot run` does its runs "
            "again\n",
            path);
}

static bool open_segments(results *self, const text_list *paths, mbot_error *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->at[i];
        segment_health health = parts_check_segment(path, error);
        LIST_PUSH(health == SEGMENT_DAMAGED ? &self->damaged : &self->segments,
                  mbot_copy_text(path));
        if (health == SEGMENT_DAMAGED)
            warn_of_damage(path);
        else if (health != SEGMENT_WHOLE || !open_source(self, path, error))
            return false;
    }
    return true;
}

bool results_add_segments(results *self, const text_list *paths, mbot_error *error)
{
    size_t first = self->sources.count;
    return open_segments(self, paths, error) && absorb_sources(self, first, error);
}

/* An empty file, as mktemp makes, counts as none. */
static bool holds_something(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) return !file_is_gone(path);
    return !S_ISREG(status.st_mode) || status.st_size > 0;
}

bool results_add_output(results *self, const char *output, mbot_error *error)
{
    /* Segments come first: one that has gone by now is in the output that is opened next. */
    size_t first = self->sources.count;
    text_list paths;
    bool ok = parts_list_segments(output, &paths, error) && open_segments(self, &paths, error);
    text_list_free(&paths);
    if (ok && holds_something(output)) {
        ok = open_source(self, output, error);
        source *merged = self->sources.at[self->sources.count - 1];
        for (size_t i = self->sources.count - 1; i > first; i--)
            self->sources.at[i] = self->sources.at[i - 1];
        self->sources.at[first] = merged;
    }
    return ok && absorb_sources(self, first, error);
}

bool results_makers_from(results *self, size_t first, record_list *makers, mbot_error *error)
{
    for (size_t i = first; i < self->sources.count; i++)
        if (!source_makers(self->sources.at[i], makers, error)) return false;
    return true;
}

bool results_makers(results *self, record_list *makers, mbot_error *error)
{
    return results_makers_from(self, 0, makers, error);
}

bool results_overtaken(const results *self)
{
    for (size_t i = 0; i < self->segments.count; i++)
        if (file_is_gone(self->segments.at[i])) return true;
    return false;
}

bool results_read(const char *output, bool must_exist,
                  bool (*read)(results *stored, void *context, mbot_error *error), void *context,
                  mbot_error *error)
{
    bool ok = false, again = true;
    for (int attempt = 0; again && attempt < MOST_ATTEMPTS; attempt++) {
        results *self = results_new();
        ok = results_add_output(self, output, error) &&
             (!must_exist || results_catalog(self) ||
              mbot_refuse(error, "there are no results at %s", output)) &&
             read(self, context, error);
        again = !ok && results_overtaken(self);
        results_close(self);
    }
    return ok;
}

char *store_resolve(const char *output)
{
    /* Not realpath, since a link's target does not exist until the first merge. */
    char *path = mbot_copy_text(output), target[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++) {
        ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0) break;
        target[length] = '\0';
        char *folder = mbot_folder_of(path);
        free(path);
        path = mbot_join_path(folder, target);
        free(folder);
    }
    return path;
}

bool store_check_folder(const char *path, mbot_error *error)
{
    char *folder = mbot_folder_of(path);
    struct stat status;
    bool ok = (stat(folder, &status) == 0 && S_ISDIR(status.st_mode)) ||
              mbot_refuse(error, "cannot write %s: there is no folder %s", path, folder);
    free(folder);
    return ok;
}

const char *store_library_version(void) { return H5_PACKAGE_VERSION; }
