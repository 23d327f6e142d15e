/* Connects centrik_stream to the streaming algorithm in cluster/kcenter/stream_summary.h. */
#ifndef CENTRIK_API_STREAM_H
#define CENTRIK_API_STREAM_H

#include "api/call.h"

/* Creates an empty stream with the options of a k-center call whose algorithm is
 * CENTRIK_ALGORITHM_STREAM. The caller releases it with centrik_stream_destroy. */
centrik_status stream_create_from_call(const call *call, centrik_stream **created);

/* Completes such a call in two reads of call->rows: one streams them, and one labels them. */
centrik_status fit_stream_and_label(call *call, centrik_result **result);

/* For tests: sets the number of new rows in each doubling step, and retains only 4k rows. Must be
 * called before the first push. */
void stream_set_batch_rows(centrik_stream *stream, int64_t row_count);

#endif
