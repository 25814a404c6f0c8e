/* What ranks say to each other. A member sends a report and waits for the grant that answers it;
 * only its last report gets none. So at most one message per rank is ever on its way. */
#ifndef MBOT_SWEEP_EXCHANGE_H
#define MBOT_SWEEP_EXCHANGE_H

#include "sweep/ranks.h"
#include "sweep/rows.h"

typedef struct {
    uint64_t wanted;
    bool asks_to_stop, is_last;
} report;

/* Empties `crop` and `returned`. */
void exchange_send_report(report head, harvest *crop, row_list *returned);
/* Adds to `crop` and `returned`, and frees the message. */
report exchange_read_report(message received, harvest *crop, row_list *returned);

/* `ends` tells the member to send its last report. Empties `jobs`. */
void exchange_send_grant(int rank, bool ends, row_list *jobs);
/* Adds to `jobs`, frees the message and returns `ends`. */
bool exchange_read_grant(message received, row_list *jobs);

#endif
