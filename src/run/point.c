/* A point as the model sees it: its parameter struct and its prepared tables. */
#include "run/simulator.h"

#include <string.h>

struct prepared_tables {
    prepared_tables *next;
    mbot_arena *arena;
    const void *tables;
    mbot_value point[MBOT_MAX_PARAMETERS];
};

const mbot_value *mbot_point_defaults(const mbot_simulator *simulator)
{
    return simulator->defaults;
}

void simulator_bind(const mbot_simulator *simulator, const mbot_value *point,
                    parameter_struct *parameters)
{
    memset(parameters->bytes, 0, simulator->model.parameters_size);
    for (size_t i = 0; i < simulator->description.parameters; i++) {
        const mbot_parameter *row = &simulator->model.parameters[i];
        mbot_value value = point[i];
        if (row->type == MBOT_REAL) value.real += 0.0; /* -0 hashes as 0, so it must run as 0 */
        if (row->type >= MBOT_FILE) {
            const mbot_input *input = mbot_input_get(simulator, value.integer);
            memcpy(parameters->bytes + row->offset, &input, sizeof input);
        } else {
            memcpy(parameters->bytes + row->offset, &value, sizeof value);
        }
    }
}

static const void *find_prepared(const mbot_simulator *simulator, const mbot_value *point)
{
    for (const prepared_tables *entry = simulator->prepared; entry; entry = entry->next) {
        bool same = true;
        for (size_t i = 0; same && i < simulator->description.parameters; i++)
            same = !(simulator->model.parameters[i].flags & MBOT_PREPARES) ||
                   entry->point[i].integer == point[i].integer;
        if (same) return entry->tables;
    }
    return NULL;
}

static const void *build_prepared(mbot_simulator *simulator, const mbot_value *point,
                                  const parameter_struct *parameters, mbot_error *error)
{
    mbot_arena *arena = mbot_arena_new();
    mbot_reset_floating_point();
    mbot_error_set(error, MBOT_FAILED, "the model could not prepare its tables");
    const void *tables = simulator->model.prepare(parameters, arena, error);
    if (!tables) {
        if (mbot_arena_failed(arena))
            mbot_error_set(error, MBOT_FAILED, "not enough memory for the model's tables");
        mbot_arena_free(arena);
        return NULL;
    }
    prepared_tables *entry = mbot_allocate(1, sizeof *entry);
    *entry = (prepared_tables){.next = simulator->prepared, .arena = arena, .tables = tables};
    memcpy(entry->point, point, simulator->description.parameters * sizeof *point);
    simulator->prepared = entry;
    return tables;
}

bool simulator_admit(mbot_simulator *simulator, const mbot_value *point,
                     parameter_struct *parameters, const void **prepared, mbot_error *error)
{
    simulator_bind(simulator, point, parameters);
    *prepared = find_prepared(simulator, point);
    if (!*prepared && simulator->model.prepare) {
        pthread_mutex_lock(&simulator->preparing);
        *prepared = find_prepared(simulator, point);
        if (!*prepared) *prepared = build_prepared(simulator, point, parameters, error);
        pthread_mutex_unlock(&simulator->preparing);
        if (!*prepared) return false;
    }
    if (!simulator->model.check) return true;
    error->message[0] = '\0';
    if (simulator->model.check(parameters, *prepared, error)) return true;
    return *error->message ? false : mbot_refuse(error, "the model cannot run this point");
}

void simulator_free_prepared(mbot_simulator *simulator)
{
    for (prepared_tables *entry = simulator->prepared, *next; entry; entry = next) {
        next = entry->next;
        mbot_arena_free(entry->arena);
        free(entry);
    }
}

bool mbot_point_check(mbot_simulator *simulator, const mbot_value *point, mbot_error *error)
{
    parameter_struct parameters;
    const void *prepared;
    return simulator_admit(simulator, point, &parameters, &prepared, error);
}

void mbot_point_advise(const mbot_simulator *simulator, const mbot_value *point,
                       mbot_adviser *adviser)
{
    if (!simulator->model.advise) return;
    parameter_struct parameters;
    simulator_bind(simulator, point, &parameters);
    simulator->model.advise(&parameters, adviser);
}

size_t mbot_point_team_size(mbot_simulator *simulator, const mbot_value *point)
{
    parameter_struct parameters;
    const void *prepared;
    mbot_error ignored;
    if (!simulator->model.team_size ||
        !simulator_admit(simulator, point, &parameters, &prepared, &ignored))
        return 0;
    return simulator->model.team_size(&parameters, prepared);
}

uint64_t mbot_point_batch_key(mbot_simulator *simulator, const mbot_value *point)
{
    parameter_struct parameters;
    const void *prepared;
    mbot_error ignored;
    if (!simulator->model.batch_key ||
        !simulator_admit(simulator, point, &parameters, &prepared, &ignored))
        return 0;
    return simulator->model.batch_key(&parameters, prepared, simulator->description.isa);
}
