/* A short test of a device and its driver, which compiles five kernels. They use the distance
 * tile, the dot-product prefilter, the reductions across a work-group, the exact sums and the
 * center update. */
#ifndef CENTRIK_OPS_PROBES_KNOWN_ANSWER_H
#define CENTRIK_OPS_PROBES_KNOWN_ANSWER_H

#include "base/job.h"
#include "device/device_state.h"
#include "device/discovery/verdict.h"

/* No size is a multiple of a tile dimension. */
enum { KNOWN_ANSWER_ROW_COUNT = 301, KNOWN_ANSWER_COLUMN_COUNT = 17, KNOWN_ANSWER_K = 19 };

/* Labels synthetic rows on the device, and compares the labels and distances with the host's, bit
 * for bit, and cluster means to within rounding. A wrong result is VERDICT_FAILED with CENTRIK_OK.
 * Any other status means that the test did not complete, and leaves *verdict unchanged. */
centrik_status run_known_answer_test(job *job, device *device, verdict *verdict);

#endif
