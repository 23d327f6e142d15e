/* Estimates the size of a call from its input and options, for the selection of a device. */
#ifndef CENTRIK_API_SELECTION_WORKLOAD_H
#define CENTRIK_API_SELECTION_WORKLOAD_H

#include "device/discovery/cost_model.h"

/* For TASK_FIT, options.objective identifies the problem. */
typedef enum task_kind { TASK_FIT, TASK_LABEL, TASK_SCORE } task_kind;

/* `rows` and `options` must be validated. The estimate ignores pruning. */
workload estimate_workload(task_kind task, const centrik_matrix *rows,
                           const centrik_options *options);

#endif
