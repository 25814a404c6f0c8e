/* Which parameters the file and the command line set. */
#include "plan/experiment.h"

#include <string.h>

static bool note_file_parameters(plan *self, mbot_error *error)
{
    const node *section = node_find(&self->root, "parameters");
    if (!section) return true;
    if (!node_expect(section, section->key, NODE_MAP, error)) return false;
    for (size_t i = 0; i < section->count; i++) {
        const node *item = &section->items[i];
        int parameter = mbot_parameter_find(self->facts.simulator, item->key, error);
        if (parameter < 0) return node_blame(item, section->key, error);
        self->given[parameter] = item;
    }
    return true;
}

static bool note_assignment(plan *self, const char *argument, mbot_error *error)
{
    const char *equals = strchrnul(argument, '=');
    node *values = document_keep(&self->nodes, mbot_allocate(1, sizeof *values));
    char *source = mbot_format("argument '%.80s%s'", argument, strlen(argument) > 80 ? "..." : "");
    *values = document_split(&self->nodes, source, equals + (*equals == '='));
    if (!*equals || equals == argument)
        return node_refuse(values, NULL, error, "expected name=value[,value...]");
    const char *name =
        document_keep(&self->nodes, mbot_format("%.*s", (int)(equals - argument), argument));
    if (!strcmp(name, "seed") || !strcmp(name, "seeds"))
        return node_refuse(values, NULL, error, "seeds are given with --seed or --replicates");
    int parameter = mbot_parameter_find(self->facts.simulator, name, error);
    if (parameter < 0) return node_blame(values, NULL, error);
    if (self->given[parameter] && !self->given[parameter]->line)
        return node_refuse(values, name, error, "given twice; to sweep it, write %s=A,B", name);
    self->given[parameter] = values;
    return true;
}

bool plan_read_parameters(plan *self, mbot_error *error)
{
    if (!note_file_parameters(self, error)) return false;
    for (size_t i = 0; i < self->request->assignment_count; i++)
        if (!note_assignment(self, self->request->assignments[i], error)) return false;
    /* In the model's order, so that the order of keys and arguments changes nothing. */
    for (int i = 0; i < (int)parameter_count(self); i++) {
        self->fixed[i] = mbot_point_defaults(self->facts.simulator)[i];
        if (!self->given[i]) continue;
        axis values = {i, (mbot_type)parameter_row(self, i)->type, self->given[i]};
        bool ok = plan_read_axis(self, &values, error);
        document_keep(&self->nodes, values.list);
        if (!ok) return false;
        self->fixed[i] = values.min;
        self->swept[i] = values.count > 1;
        self->facts.may_repeat |= values.may_repeat;
        if (self->swept[i]) LIST_PUSH(&self->grid, values);
    }
    return true;
}
