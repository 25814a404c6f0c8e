/* A run's digest: a chain of XXH3-64 over its outcome's name and the fields of its state. */
#include "run/run.h"

#include <string.h>
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digests hash memory as it lies");

typedef struct {
    mbot_viewer viewer;
    uint64_t hash;
} digester;

size_t element_size(uint32_t element)
{
    return element == MBOT_U8 ? 1 : element == MBOT_I32 ? 4 : 8;
}

static uint64_t hash_reals(const double *values, size_t count, uint64_t hash)
{
    double canonical[512];
    for (size_t first = 0; first < count; first += COUNT_OF(canonical)) {
        size_t part = LESSER(count - first, COUNT_OF(canonical));
        for (size_t i = 0; i < part; i++)
            canonical[i] = isnan(values[first + i]) ? NAN : values[first + i];
        hash = XXH3_64bits_withSeed(canonical, part * sizeof(double), hash);
    }
    return hash;
}

static void hash_field(mbot_viewer *viewer, const mbot_field *field)
{
    digester *self = (digester *)viewer;
    if (field->flags & MBOT_DERIVED) return;
    if (field->element == MBOT_F64)
        self->hash = hash_reals(field->data, field->count, self->hash);
    else
        self->hash = XXH3_64bits_withSeed(field->data, field->count * element_size(field->element),
                                          self->hash);
}

uint64_t mbot_run_digest(mbot_run *run)
{
    const char *outcome =
        run->outcome >= 0 ? run->simulator->model.outcomes[run->outcome].name : "";
    digester self = {{hash_field}, XXH3_64bits(outcome, strlen(outcome))};
    mbot_run_show(run, &self.viewer);
    return self.hash;
}
