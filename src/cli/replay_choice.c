#include "cli/replay_choice.h"

#include "base/text.h"

static bool parse_run_id(const char *text, run_id *id, mbot_error *error)
{
    text += *text == '\''; /* as a CSV export guards it */
    if (strspn(text, "0123456789abcdefABCDEF") != 16 || text[16] != ':' ||
        !mbot_parse_unsigned(text + 17, &id->seed, error))
        return mbot_refuse(error, "'%s' is not a run's id: 16 hex digits, a colon and a seed",
                           text);
    id->hash = strtoull(text, NULL, 16);
    return true;
}

bool replay_choice_read(replay_choice *self, const arguments *given, mbot_error *error)
{
    const char *seed = argument(given, "--seed");
    *self = (replay_choice){.by_hash = given->files.count > 1,
                            .by_seed = given->files.count > 1 || seed,
                            .all = argument(given, "--all") != NULL};
    if (self->by_hash + self->all + (seed != NULL) + (argument(given, "--sample") != NULL) != 1)
        return mbot_refuse(
            error, "choose the runs by exactly one of HASH:SEED, --seed S, --sample N and --all");
    if (seed && !mbot_parse_unsigned(seed, &self->id.seed, error))
        return mbot_blame(error, "--seed");
    return argument_count(given, "--sample", 1000000, &self->sample, error) &&
           (!self->by_hash || parse_run_id(given->files.at[1], &self->id, error));
}

bool replay_choice_read_conditions(replay_choice *self, const arguments *given,
                                   mbot_simulator *simulator, mbot_error *error)
{
    self->conditions.count = 0;
    for (size_t i = 0; i < given->assignments.count; i++) {
        const char *word = given->assignments.at[i], *value = strchr(word, '=') + 1;
        char *name = mbot_format("%.*s", (int)(value - word - 1), word);
        condition wanted = {mbot_parameter_find(simulator, name, error)};
        free(name);
        if (wanted.parameter < 0) return false;
        /* A stored file can be named by its hash. */
        const mbot_input *input;
        wanted.value.integer = 1;
        while ((input = mbot_input_get(simulator, wanted.value.integer)) &&
               strcmp(input->hash, value) != 0)
            wanted.value.integer++;
        if (!input &&
            !mbot_value_parse(simulator, wanted.parameter, value, NULL, &wanted.value, error))
            return false;
        LIST_PUSH(&self->conditions, wanted);
    }
    return true;
}

static bool holds(const condition *wanted, const replayer *again, const cell *row)
{
    long index = again->parameter_column[wanted->parameter];
    if (index < 0)
        return wanted->value.integer ==
               mbot_point_defaults(again->simulator)[wanted->parameter].integer;
    const column *stored = &again->stored->columns.at[index];
    if (stored->kind != KIND_LABEL) return row[index].integer == wanted->value.integer;
    char text[MBOT_VALUE_TEXT];
    return strcmp(stored->labels.at[row[index].integer],
                  mbot_value_format(again->simulator, wanted->parameter, wanted->value, text)) == 0;
}

bool replay_choice_matches(const replay_choice *self, const replayer *again, const cell *row)
{
    if (self->by_hash && row_id(row).hash != self->id.hash) return false;
    if (self->by_seed && row_id(row).seed != self->id.seed) return false;
    for (size_t i = 0; i < self->conditions.count; i++)
        if (!holds(&self->conditions.at[i], again, row)) return false;
    return true;
}
