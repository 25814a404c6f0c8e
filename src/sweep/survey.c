#include "sweep/survey.h"

#include "base/files.h"
#include "sweep/provenance.h"
#include "sweep/replay.h"

#include <sys/stat.h>

typedef struct {
    survey *self;
    mbot_simulator *simulator;
    const sweep_options *options;
} survey_task;

static bool check_may_extend(const survey_task *task, results *stored, mbot_error *error)
{
    const catalog *ours = &task->self->contents, *theirs = results_catalog(stored);
    if (!catalog_check_fit(ours, theirs, error)) return false;
    return catalog_check_revision(ours, theirs, error) ||
           (task->options->same_model && replay_confirm_same_model(task->simulator, stored, error));
}

static bool read_stored(results *stored, void *context, mbot_error *error)
{
    const survey_task *task = context;
    survey *self = task->self;
    const catalog *theirs = results_catalog(stored);
    if (!theirs) return true;
    if (!check_may_extend(task, stored, error))
        return mbot_blame(error, "%s", task->options->output);
    /* Segments that list the earlier builds are known to belong with them. */
    for (size_t i = 0; i < theirs->builds.count; i++)
        record_list_add(&self->contents.builds, &theirs->builds.at[i]);
    for (size_t i = 0; i < self->contents.inputs.count; i++)
        self->lacks_inputs |= !catalog_find_input(theirs, self->contents.inputs.at[i].hash);
    return ledger_read(&self->stored, stored, error);
}

static bool check_folder(const char *output, mbot_error *error)
{
    char *folder = mbot_folder_of(output);
    struct stat status;
    bool ok = (stat(folder, &status) == 0 && S_ISDIR(status.st_mode)) ||
              mbot_refuse(error, "cannot write %s: there is no folder %s", output, folder);
    free(folder);
    return ok;
}

bool survey_read(survey *self, const plan *experiment, const sweep_options *options,
                 mbot_error *error)
{
    *self = (survey){0};
    const plan_facts *facts = plan_describe(experiment);
    provenance_catalog(facts, &self->contents);
    return check_folder(options->output, error) &&
           results_read(options->output, false, read_stored,
                        &(survey_task){self, facts->simulator, options}, error);
}

void survey_count(survey *self, const plan *experiment, selection chosen)
{
    self->missing = todo_new(experiment, &self->stored, chosen);
    self->counts = todo_tally(self->missing);
}

void survey_free(survey *self)
{
    todo_free(self->missing);
    free(self->stored.spans.at);
    catalog_free(&self->contents);
}
