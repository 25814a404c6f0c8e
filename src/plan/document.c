#include "plan/document.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

void *document_keep(document *owner, void *memory)
{
    LIST_PUSH(owner, memory);
    return memory;
}

void document_free(document *owner)
{
    for (size_t i = 0; i < owner->count; i++) free(owner->at[i]);
    free(owner->at);
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && strchr(" \t\r\n", end[-1]);) *--end = '\0';
    return text;
}

node document_split(document *owner, char *source, const char *text)
{
    LIST(node) items = {0};
    document_keep(owner, source);
    char *rest = document_keep(owner, mbot_copy_text(text));
    do {
        const char *item = trim(strsep(&rest, ","));
        LIST_PUSH(&items, (node){*item ? NODE_TEXT : NODE_NULL, source, .text = item});
    } while (rest);
    return (node){NODE_LIST, source, .items = document_keep(owner, items.at), .count = items.count};
}

char *node_place(const node *self)
{
    if (!self->line) return mbot_copy_text(self->source);
    return mbot_format("%s:%zu", self->source, self->line);
}

void node_prefix(const node *self, const char *key, mbot_error *error)
{
    if (key) mbot_error_prefix(error, "%.150s", key);
    char *place = node_place(self);
    mbot_error_prefix(error, "%s", place);
    free(place);
}

const node *node_find(const node *map, const char *key)
{
    for (size_t i = 0; i < map->count; i++)
        if (strcmp(map->items[i].key, key) == 0) return &map->items[i];
    return NULL;
}

bool node_expect(const node *self, const char *key, node_kind kind, mbot_error *error)
{
    static const char *const kinds[] = {
        [NODE_TEXT] = "one value", [NODE_LIST] = "a list", [NODE_MAP] = "'key: value' pairs"};
    if (self->kind == kind) return true;
    if (self->kind == NODE_NULL) return node_refuse(self, key, error, "the value is empty");
    if (self->kind == NODE_TEXT)
        return node_refuse(self, key, error, "expected %s, not '%.80s'", kinds[kind], self->text);
    return node_refuse(self, key, error, "expected %s, not %s", kinds[kind], kinds[self->kind]);
}

bool node_expect_keys(const node *self, const char *key, const char *const *allowed,
                      mbot_error *error)
{
    if (!node_expect(self, key, NODE_MAP, error)) return false;
    for (const node *item = self->items; item && item < self->items + self->count; item++) {
        size_t i = 0;
        while (allowed[i] && strcmp(allowed[i], item->key) != 0) i++;
        if (allowed[i]) continue;
        mbot_refuse_name(error, "key", item->key, allowed, i);
        return node_blame(item, key, error);
    }
    return true;
}

const node *node_texts(const node *self, const char *key, size_t *count, mbot_error *error)
{
    const node *items = self->kind == NODE_LIST ? self->items : self;
    *count = self->kind == NODE_LIST ? self->count : 1;
    bool ok = *count > 0 || node_refuse(self, key, error, "the list is empty");
    for (size_t i = 0; ok && i < *count; i++) ok = node_expect(&items[i], key, NODE_TEXT, error);
    return ok ? items : NULL;
}

bool node_unsigned(const node *self, const char *key, uint64_t least, uint64_t most,
                   uint64_t *value, mbot_error *error)
{
    if (!node_expect(self, key, NODE_TEXT, error)) return false;
    if (!mbot_parse_unsigned(self->text, value, error)) return node_blame(self, key, error);
    if (*value >= least && *value <= most) return true;
    return node_refuse(self, key, error, "%" PRIu64 " is out of range; it must be at %s %" PRIu64,
                       *value, *value < least ? "least" : "most", *value < least ? least : most);
}
