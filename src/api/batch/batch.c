#include "api/batch/batch.h"

#include <inttypes.h>

centrik_options batch_get_options(const batch *batch, int64_t index) {
  centrik_options options = batch->options;
  if (options.weights) options.weights += batch->first_rows[index];
  if (options.demands) options.demands += batch->first_rows[index];
  if (options.init_centers) options.init_centers += index;
  return options;
}

centrik_status batch_report_error(const batch *batch, int64_t index, centrik_status status,
                                  error_state cause) {
  return FAIL(&batch->call.context->error_state, status, "problem %" PRId64 ": %s", index,
              cause.message);
}
