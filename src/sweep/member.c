#include "sweep/roles.h"

#include "base/clock.h"
#include "sweep/appetite.h"
#include "sweep/exchange.h"

typedef struct {
    pool *runs;
    appetite hunger;
    harvest crop;
    row_list jobs;
    double last_report;
    bool awaiting, refused; /* refused: rank 0 had nothing for us when we last asked */
} member;

static void report_if_due(member *self, bool must_stop)
{
    size_t wanted = must_stop ? 0 : appetite_review(&self->hunger, self->runs, &self->jobs);
    double silence = mbot_now() - self->last_report, horizon = self->hunger.horizon;
    bool drained = self->crop.rows.count && !pool_measure(self->runs).held;
    bool urgent = must_stop || drained || self->jobs.count || self->crop.errors.count;
    bool asks = wanted && (!self->refused || silence > horizon / 2);
    if (!urgent && !asks && silence < GREATER(0.1, horizon)) return;
    exchange_send_report((report){wanted, must_stop}, &self->crop, &self->jobs);
    self->last_report = mbot_now();
    self->awaiting = true;
    if (wanted) self->refused = true;
}

/* Returns whether rank 0 has called the end. */
static bool take_grant(member *self)
{
    message received;
    if (!ranks_receive(&received)) return false;
    bool ends = exchange_read_grant(received, &self->jobs);
    if (self->jobs.count) self->refused = false;
    appetite_feed(&self->hunger, self->runs, self->jobs.at, self->jobs.count);
    self->jobs.count = 0;
    self->awaiting = false;
    return ends;
}

bool serve_as_member(const sweep_options *options, row_shape shape, pool *runs, mbot_error *error)
{
    member self = {runs, appetite_for(ranks_count()), {{shape.row_cells}}, {shape.job_cells}};
    bool ok = true;
    while (!(self.awaiting && take_grant(&self))) {
        ok = ok && pool_collect(runs, &self.crop, error);
        if (!self.awaiting) report_if_due(&self, !ok || *options->stop);
        double waited = mbot_now() - self.last_report;
        pool_wait(runs, self.awaiting ? LESSER(GREATER(waited / 2, 3e-4), 0.01) : 0.01);
    }
    pool_stop(runs, &self.crop);
    exchange_send_report((report){.is_last = true}, &self.crop, &self.jobs);
    harvest_free(&self.crop);
    free(self.jobs.at);
    return ok;
}
