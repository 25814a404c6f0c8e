#include <mbot/arena.h>

#include "base/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum { ALIGNMENT = 64, SMALL_BLOCK = 1 << 20 };

typedef struct {
    char *start;
    size_t size;
    size_t used;
    size_t dirty; /* beyond this the pages are still the kernel's zeros */
} block;

struct mbot_arena {
    LIST(block) blocks;
    size_t used;
    bool failed;
};

mbot_arena *mbot_arena_new(void) { return mbot_allocate(1, sizeof(mbot_arena)); }

static void unmap(block *old)
{
    ASAN_UNPOISON_MEMORY_REGION(old->start, old->size);
    munmap(old->start, old->size);
}

void mbot_arena_free(mbot_arena *arena)
{
    if (!arena) return;
    for (size_t i = 0; i < arena->blocks.count; i++) unmap(&arena->blocks.at[i]);
    free(arena->blocks.at);
    free(arena);
}

static block *block_with_room(mbot_arena *arena, size_t bytes)
{
    for (size_t i = 0; i < arena->blocks.count; i++) {
        block *candidate = &arena->blocks.at[i];
        if (candidate->size - candidate->used >= bytes) return candidate;
    }
    size_t size = GREATER(bytes, SMALL_BLOCK);
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    if (size > SMALL_BLOCK) madvise(start, size, MADV_HUGEPAGE);
    ASAN_POISON_MEMORY_REGION(start, size);
    LIST_PUSH(&arena->blocks, (block){.start = start, .size = size});
    return &arena->blocks.at[arena->blocks.count - 1];
}

void *mbot_arena_take(mbot_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    block *from = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2) {
        bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        from = block_with_room(arena, bytes);
    }
    if (!from) {
        arena->failed = true;
        return NULL;
    }
    char *memory = from->start + from->used;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    if (from->dirty > from->used) memset(memory, 0, LESSER(bytes, from->dirty - from->used));
    from->used += bytes;
    arena->used += bytes;
    return memory;
}

void *mbot_arena_grow(mbot_arena *arena, void *old, size_t *room, size_t needed, size_t size)
{
    if (old && needed <= *room) return old;
    size_t larger = GREATER(needed, 2 * *room + 16);
    void *copy = mbot_arena_take(arena, larger, size);
    if (!copy) return NULL;
    if (old) memcpy(copy, old, *room * size);
    *room = larger;
    return copy;
}

bool mbot_arena_failed(const mbot_arena *arena) { return arena->failed; }

size_t mbot_arena_used(const mbot_arena *arena) { return arena->used; }

void mbot_arena_reset(mbot_arena *arena)
{
    size_t kept = 0;
    for (size_t i = 0; i < arena->blocks.count; i++) {
        block old = arena->blocks.at[i];
        if (old.size > SMALL_BLOCK) {
            unmap(&old);
            continue;
        }
        ASAN_POISON_MEMORY_REGION(old.start, old.used);
        old.dirty = GREATER(old.dirty, old.used);
        old.used = 0;
        arena->blocks.at[kept++] = old;
    }
    arena->blocks.count = kept;
    arena->used = 0;
    arena->failed = false;
}
