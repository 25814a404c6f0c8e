/* Every file that loading opens goes through here, to be listed and perhaps redirected. */
#include "plan/experiment.h"

#include "base/files.h"

#include <string.h>
#include <strings.h>

static const char *redirected(const plan_request *request, const char *path)
{
    for (size_t i = 0; i < request->redirection_count; i++)
        if (strcmp(request->redirections[i].from, path) == 0) return request->redirections[i].to;
    return path;
}

const plan_file *plan_use_file(plan *self, plan_file_kind kind, const char *folder,
                               const char *name)
{
    plan_files *files = &self->facts.files;
    char *path = mbot_join_path(folder, name);
    for (size_t i = 0; i < files->count; i++) {
        if (strcmp(files->at[i].path, path) != 0) continue;
        free(path);
        return &files->at[i];
    }
    LIST_PUSH(files, (plan_file){kind, path, mbot_copy_text(redirected(self->request, path))});
    LIST_PUSH(&self->input_of_file, 0);
    return &files->at[files->count - 1];
}

bool plan_parse_value(plan *self, int parameter, const char *text, const char *folder,
                      mbot_value *value, mbot_error *error)
{
    mbot_simulator *simulator = self->facts.simulator;
    const mbot_parameter *row = parameter_row(self, parameter);
    if (row->type < MBOT_FILE || strcasecmp(text, "none") == 0)
        return mbot_value_parse(simulator, parameter, text, NULL, value, error);
    const plan_file *file = plan_use_file(self, PLAN_INPUT, folder, text);
    int64_t *number = &self->input_of_file.at[file - self->facts.files.at];
    if (!*number || (row->type == MBOT_LIBRARY && !mbot_input_get(simulator, *number)->library))
        *number = mbot_input_load(simulator, file->opened, (mbot_type)row->type, error);
    value->integer = *number;
    return *number != 0 || mbot_blame(error, "%s", row->name);
}
