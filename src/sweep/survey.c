#include "sweep/survey.h"

#include "store/claim.h"
#include "sweep/provenance.h"
#include "sweep/replay.h"

typedef struct {
    survey *self;
    const plan_facts *facts;
    const sweep_options *options;
} survey_task;

/* With no result stored, any build may take over, but not beside another that is still at work. */
static bool check_may_take_over(const survey_task *task, const catalog *theirs, mbot_error *error)
{
    const record *latest = catalog_last_launch(theirs);
    const record *build =
        latest ? record_list_find(&theirs->builds, latest->field[LAUNCH_VERSION]) : NULL;
    return (build && builds_all_like(&task->self->contents.builds, build)) ||
           !claim_any_alive(task->options->output) ||
           mbot_refuse(error, "another revision or plug-in is at work on it, and has no result yet "
                              "to compare with; stop that launch, or use another output");
}

static bool check_may_extend(const survey_task *task, results *stored, mbot_error *error)
{
    const catalog *ours = &task->self->contents, *theirs = results_catalog(stored);
    if (!catalog_check_fit(ours, theirs, error)) return false;
    if (builds_all_like(&theirs->builds, &ours->builds.at[0])) return true;
    record_list makers = {0};
    bool ok = results_makers(stored, &makers, error);
    if (ok && makers.count)
        ok = builds_check_revision(ours->model, &ours->builds, &makers, error) ||
             (task->options->same_model &&
              replay_confirm_same_model(task->facts->simulator, stored, error));
    else if (ok)
        ok = check_may_take_over(task, theirs, error);
    record_list_free(&makers);
    return ok;
}

static bool read_stored(results *stored, void *context, mbot_error *error)
{
    const survey_task *task = context;
    survey *self = task->self;
    const catalog *theirs = results_catalog(stored);
    if (!theirs) return true;
    /* An earlier attempt may have added the stored builds to our own. */
    catalog_free(&self->contents);
    provenance_catalog(task->facts, &self->contents);
    if (!check_may_extend(task, stored, error))
        return mbot_blame(error, "%s", task->options->output);
    /* Segments that list the earlier builds are known to belong with them. */
    for (size_t i = 0; i < theirs->builds.count; i++)
        record_list_add(&self->contents.builds, &theirs->builds.at[i]);
    for (size_t i = 0; i < self->contents.inputs.count; i++)
        self->lacks_inputs |= !catalog_find_input(theirs, self->contents.inputs.at[i].hash);
    const record *latest = catalog_last_launch(theirs);
    if (latest) {
        self->last_plan = strtoull(latest->field[LAUNCH_PLAN], NULL, 16);
        self->rows_expected = launch_rows_when_done(latest);
    }
    for (size_t i = 0; i < theirs->searches.count; i++)
        text_list_intern(&self->concluded, theirs->searches.at[i].field[SEARCH_PLAN]);
    return (!self->searching ||
            inquiry_read(self->searching, stored, task->options->chosen.retry_errors, error)) &&
           ledger_read(&self->stored, stored, error);
}

bool survey_read(survey *self, const plan *experiment, const sweep_options *options,
                 mbot_error *error)
{
    *self = (survey){0};
    const plan_facts *facts = plan_describe(experiment);
    if (facts->searches && options->chosen.shards > 1)
        return mbot_refuse(error,
                           "method %s needs the results of one round to choose the next, so it "
                           "cannot be split with --shard or an array; use MPI ranks or threads",
                           facts->method);
    if (facts->searches) self->searching = inquiry_new(experiment);
    provenance_catalog(facts, &self->contents);
    return store_check_folder(options->output, error) &&
           results_read(options->output, false, read_stored, &(survey_task){self, facts, options},
                        error);
}

void survey_count(survey *self, const plan *experiment, selection chosen)
{
    if (self->searching) {
        inquiry_advance(self->searching);
        self->counts = inquiry_tally(self->searching);
        return;
    }
    self->missing = todo_new(experiment, &self->stored, chosen);
    self->counts = todo_tally(self->missing);
}

void survey_free(survey *self)
{
    todo_free(self->missing);
    inquiry_free(self->searching);
    text_list_free(&self->concluded);
    free(self->stored.spans.at);
    catalog_free(&self->contents);
}
