#include "base/files.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *mbot_read_file(const char *path, size_t limit, size_t *size, mbot_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        mbot_error_set(error, MBOT_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    /* A pipe has no size to go by, so the buffer grows. */
    struct stat status;
    size_t capacity = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    bool too_large = capacity > limit;
    char *bytes = NULL;
    *size = 0;
    while (!too_large && !feof(file) && !ferror(file)) {
        capacity = GREATER(capacity, *size + *size / 2) + 4096;
        bytes = mbot_reallocate(bytes, capacity + 1, 1);
        *size += fread(bytes + *size, 1, capacity - *size, file);
        bytes[*size] = '\0';
        too_large = *size > limit;
    }
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (!too_large && !cause) return bytes;
    free(bytes);
    char most[MBOT_NUMBER_TEXT];
    if (cause)
        mbot_error_set(error, MBOT_BAD_INPUT, "cannot read %s: %s", path, strerror(cause));
    else
        mbot_error_set(error, MBOT_BAD_INPUT, "%s is larger than the limit of %s", path,
                       mbot_format_bytes((double)limit, most));
    return NULL;
}

bool mbot_write_file(const char *path, const void *bytes, size_t size, int mode, mbot_error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0) return mbot_fail(error, "cannot write %s: %s", path, strerror(errno));
    int cause = 0;
    for (size_t written = 0; written < size && !cause;) {
        ssize_t part = write(file, (const char *)bytes + written, size - written);
        if (part >= 0)
            written += (size_t)part;
        else if (errno != EINTR)
            cause = errno;
    }
    if (!cause && fsync(file) != 0) cause = errno;
    if (close(file) != 0 && !cause) cause = errno;
    if (!cause) return true;
    unlink(path);
    return mbot_fail(error, "cannot write %s: %s", path, strerror(cause));
}

char *mbot_join_path(const char *folder, const char *path)
{
    if (!folder || *path == '/' || strcmp(folder, ".") == 0) return mbot_copy_text(path);
    return mbot_format("%s/%s", folder, path);
}

char *mbot_folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash) return mbot_copy_text(".");
    return mbot_format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

const char *mbot_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool mbot_ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && strcmp(text + length - tail, ending) == 0;
}
