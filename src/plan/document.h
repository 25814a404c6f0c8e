/* What the user wrote, as a tree of texts that know where they came from. */
#ifndef MBOT_PLAN_DOCUMENT_H
#define MBOT_PLAN_DOCUMENT_H

#include <mbot/error.h>

#include "base/memory.h"

#include <stdint.h>

enum { MAX_EXPERIMENT_BYTES = 1000000 };

typedef enum { NODE_NULL, NODE_TEXT, NODE_LIST, NODE_MAP } node_kind;

typedef struct node node;
struct node {
    node_kind kind;
    const char *source; /* a file's path, or words that name a command-line argument */
    size_t line;        /* from 1; 0 on the command line */
    const char *key;    /* of a map's item */
    const char *text;
    const node *items;
    size_t count;
};

/* Owns the memory of nodes. */
typedef LIST(void *) document;

/* Returns `memory`, which is freed with the document. */
void *document_keep(document *owner, void *memory);
void document_free(document *owner);

/* Reads YAML whose top level is a map. `path` must outlive the nodes. */
bool document_parse(document *owner, const char *path, const char *text, size_t size, node *root,
                    mbot_error *error);

/* A list of the texts between commas. Takes over `source`. */
node document_split(document *owner, char *source, const char *text);

/* FILE:LINE, or the argument. The caller frees it. */
char *node_place(const node *self);

/* Puts the place, and `key` unless it is NULL, before the message. */
void node_prefix(const node *self, const char *key, mbot_error *error);

/* Each is false. */
#define node_blame(self, key, error) (node_prefix(self, key, error), mbot_false())
#define node_refuse(self, key, error, ...)                                                         \
    (mbot_error_set(error, MBOT_BAD_INPUT, __VA_ARGS__), node_blame(self, key, error))

/* NULL if the map lacks it. */
const node *node_find(const node *map, const char *key);

/* In the rest, `key` is what errors call the node. */
bool node_expect(const node *self, const char *key, node_kind kind, mbot_error *error);

/* Expects a map with none but the `allowed` keys, a list that ends with NULL. */
bool node_expect_keys(const node *self, const char *key, const char *const *allowed,
                      mbot_error *error);

/* The texts of a list, which must not be empty. A lone text is a list of one. NULL on failure. */
const node *node_texts(const node *self, const char *key, size_t *count, mbot_error *error);

bool node_unsigned(const node *self, const char *key, uint64_t least, uint64_t most,
                   uint64_t *value, mbot_error *error);

#endif
