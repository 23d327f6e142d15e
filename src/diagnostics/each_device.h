/* Runs a diagnostic on each selected device of a context in turn. */
#ifndef CENTRIK_DIAGNOSTICS_EACH_DEVICE_H
#define CENTRIK_DIAGNOSTICS_EACH_DEVICE_H

#include "api/context.h"
#include "ops/probes/probe_dataset.h"

typedef centrik_status fit_fn(centrik_context *context, const centrik_matrix *rows,
                              const centrik_options *options, centrik_result **result);

/* While it runs, context->devices holds one device, and every call on the context uses that one,
 * whatever its verdict. Afterwards the job's arena is emptied, and the device's tile is restored.
 */
typedef centrik_status device_fn(centrik_context *context, job *job, void *user);

/* Stops at the first failure. Restores context->optimizations, which `function` may change. */
centrik_status for_each_device(centrik_context *context, device_fn *function, void *user);

#endif
