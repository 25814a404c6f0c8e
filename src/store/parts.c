#include "store/parts.h"

#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static char *folder_for(const char *output) { return mbot_format("%s.parts", output); }

bool file_is_gone(const char *path)
{
    /* Unlike stat, open makes NFS ask the server. */
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) close(file);
    return file < 0 && (errno == ENOENT || errno == ESTALE);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool parts_list(const char *output, const char *start, const char *ending, text_list *paths,
                mbot_error *error)
{
    char *folder = folder_for(output);
    *paths = (text_list){0};
    DIR *listing = opendir(folder);
    bool ok = listing || errno == ENOENT ||
              mbot_fail(error, "cannot read %s: %s", folder, strerror(errno));
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (*name != '.' && strncmp(name, start, strlen(start)) == 0 &&
            mbot_ends_with(name, ending))
            LIST_PUSH(paths, mbot_join_path(folder, name));
    }
    if (listing) closedir(listing);
    if (paths->count) qsort(paths->at, paths->count, sizeof *paths->at, compare_texts);
    free(folder);
    return ok;
}

static bool same_texts(const text_list *a, const text_list *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) same = strcmp(a->at[i], b->at[i]) == 0;
    return same;
}

bool parts_list_segments(const char *output, text_list *paths, mbot_error *error)
{
    bool ok = parts_list(output, "", ".h5", paths, error), settled = false;
    for (int attempt = 0; ok && !settled && attempt < 100; attempt++) {
        text_list before = *paths;
        ok = parts_list(output, "", ".h5", paths, error);
        settled = same_texts(&before, paths);
        text_list_free(&before);
    }
    return ok;
}

int parts_segment_level(const char *path) { return (int)strtol(mbot_file_name(path), NULL, 10); }

static bool file_crc(const char *path, uint32_t *crc, mbot_error *error)
{
    enum { PIECE = 1 << 18 };
    FILE *file = fopen(path, "rbe");
    if (!file) return mbot_fail(error, "cannot read %s: %s", path, strerror(errno));
    char *piece = mbot_reallocate(NULL, PIECE, 1);
    *crc = 0;
    for (size_t size; (size = fread(piece, 1, PIECE, file));)
        *crc = libdeflate_crc32(*crc, piece, size);
    bool ok = !ferror(file) || mbot_fail(error, "cannot read %s: %s", path, strerror(errno));
    free(piece);
    fclose(file);
    return ok;
}

segment_health parts_check_segment(const char *path, mbot_error *error)
{
    uint32_t crc;
    if (!file_crc(path, &crc, error)) return SEGMENT_UNREADABLE;
    char ending[16];
    snprintf(ending, sizeof ending, "-%08" PRIx32 ".h5", crc);
    return mbot_ends_with(path, ending) ? SEGMENT_WHOLE : SEGMENT_DAMAGED;
}

void parts_set_aside(const char *path)
{
    char *aside = mbot_format("%s.damaged", path);
    rename(path, aside);
    free(aside);
}

static char *unique_path(const char *folder, const char *kind, const char *ending)
{
    uint64_t noise = (uint64_t)getpid();
    getentropy(&noise, sizeof noise);
    return mbot_format("%s/%s-%010llx%016" PRIx64 "%s", folder, kind, (long long)time(NULL), noise,
                       ending);
}

/* Some file systems cannot sync a folder, and have no need to. */
static void sync_folder_of(const char *path)
{
    char *name = mbot_folder_of(path);
    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) fsync(folder), close(folder);
    free(name);
}

bool parts_make_folder(const char *output, mbot_error *error)
{
    char *folder = folder_for(output);
    bool made = mkdir(folder, 0777) == 0;
    bool ok = made || errno == EEXIST ||
              mbot_fail(error, "cannot create %s: %s", folder, strerror(errno));
    if (made) sync_folder_of(folder);
    free(folder);
    return ok;
}

char *parts_path(const char *output, const char *name, const char *ending)
{
    return mbot_format("%s.parts/%s%s", output, name, ending);
}

char *parts_temporary(const char *output, const char *kind, mbot_error *error)
{
    if (!parts_make_folder(output, error)) return NULL;
    char *folder = folder_for(output), *path = unique_path(folder, kind, ".tmp");
    free(folder);
    return path;
}

bool parts_busy(const char *output, const char *kind, double seconds)
{
    text_list paths;
    mbot_error ignored;
    bool busy = false;
    parts_list(output, kind, ".tmp", &paths, &ignored);
    for (size_t i = 0; i < paths.count && !busy; i++) {
        struct stat status;
        double age =
            stat(paths.at[i], &status) == 0 ? difftime(time(NULL), status.st_mtime) : seconds;
        busy = -seconds < age && age < seconds; /* the file server's clock may be ahead */
    }
    text_list_free(&paths);
    return busy;
}

bool parts_publish(const char *temporary, const char *path, mbot_error *error)
{
    int file = open(temporary, O_RDONLY | O_CLOEXEC);
    bool ok = (file >= 0 && fsync(file) == 0 && rename(temporary, path) == 0) ||
              mbot_fail(error, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0) close(file);
    if (ok) sync_folder_of(path);
    return ok;
}

bool parts_publish_segment(const char *temporary, int level, char **published, mbot_error *error)
{
    uint32_t crc;
    if (!file_crc(temporary, &crc, error)) return false;
    char kind[16], ending[16];
    snprintf(kind, sizeof kind, "%d", level);
    snprintf(ending, sizeof ending, "-%08" PRIx32 ".h5", crc);
    char *folder = mbot_folder_of(temporary), *path = unique_path(folder, kind, ending);
    bool ok = parts_publish(temporary, path, error);
    if (ok && published) *published = mbot_copy_text(path);
    free(folder), free(path);
    return ok;
}

bool parts_delete_temporaries(const char *output, const char *kept, mbot_error *error)
{
    text_list paths;
    bool ok = parts_list(output, "", ".tmp", &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++) {
        if (kept && strcmp(paths.at[i], kept) == 0) continue;
        ok = unlink(paths.at[i]) == 0 || errno == ENOENT ||
             mbot_fail(error, "cannot delete %s: %s", paths.at[i], strerror(errno));
    }
    text_list_free(&paths);
    return ok;
}

void parts_remove_if_empty(const char *output)
{
    char *folder = folder_for(output);
    rmdir(folder);
    free(folder);
}

bool parts_folder_is_gone(const char *output)
{
    char *folder = folder_for(output);
    bool gone = file_is_gone(folder);
    free(folder);
    return gone;
}
