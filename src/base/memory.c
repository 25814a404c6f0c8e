#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *or_die(void *memory)
{
    if (memory) return memory;
    fputs("mbot: out of memory\n", stderr);
    _Exit(1);
}

void *mbot_allocate(size_t count, size_t size)
{
    return or_die(calloc(GREATER(count, 1), GREATER(size, 1)));
}

void *mbot_reallocate(void *memory, size_t count, size_t size)
{
    return or_die(reallocarray(memory, GREATER(count, 1), GREATER(size, 1)));
}

char *mbot_copy_text(const char *text) { return or_die(strdup(text)); }

char *mbot_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_die(length < 0 ? NULL : text);
}

long text_list_find(const text_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->at[i], text) == 0) return (long)i;
    return -1;
}

size_t text_list_intern(text_list *list, const char *text)
{
    long found = text_list_find(list, text);
    if (found >= 0) return (size_t)found;
    LIST_PUSH(list, mbot_copy_text(text));
    return list->count - 1;
}

char *text_list_join(const text_list *list, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < list->count; i++) size += strlen(list->at[i]) + strlen(separator);
    char *text = mbot_allocate(size, 1), *end = text;
    for (size_t i = 0; i < list->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list->at[i]);
    return text;
}

void text_list_free(text_list *list)
{
    for (size_t i = 0; i < list->count; i++) free(list->at[i]);
    free(list->at);
    *list = (text_list){0};
}
