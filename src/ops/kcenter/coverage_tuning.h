#ifndef CENTRIK_OPS_KCENTER_COVERAGE_TUNING_H
#define CENTRIK_OPS_KCENTER_COVERAGE_TUNING_H

#include "data/dataset/dataset.h"
#include "ops/common/tuning.h"

/* Returns the thresholds of the first shard with a GPU variant, or else those of shard 0. A GPU's
 * take precedence because they bound the duration of a launch. All ranks get the same table. */
static inline const tuning *get_coverage_tuning(const dataset *dataset) {
  const execution *execution = dataset->execution;
  for (int i = 0; i < execution->shard_count; i++) {
    if (execution->shards[i].variant.group_size > 1)
      return get_tuning(execution->shards[i].variant);
  }
  return get_tuning(execution->shards[0].variant);
}

#endif
