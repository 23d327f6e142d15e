/* Nearest centers that are updated lazily. A row whose distance is below update_threshold is left
 * stale: its distance is then an upper bound, which is enough to show that it is not the farthest.
 */
#ifndef CENTRIK_OPS_KCENTER_LAZY_COVERAGE_H
#define CENTRIK_OPS_KCENTER_LAZY_COVERAGE_H

#include "ops/common/half_operands.h"
#include "ops/kcenter/center_batch.h"

/* The update threshold that leaves no row stale, even one of weight 0. */
#define UPDATE_ALL_ROWS (-1.0)

typedef struct lazy_coverage {
  const dataset *dataset;
  row_array *distances;
  row_array *labels;
  row_array *applied_counts; /* the number of centers that each row has been compared with */
  double update_threshold;
  half_operands *half_operands; /* NULL unless batches are prefiltered on tensor cores */
} lazy_coverage;

/* Returns whether batches of a coverage with center_count centers should use a prefilter. */
bool should_prefilter_coverage(const dataset *dataset, int center_count);

/* Creates a coverage in the data set's arena. It updates initial_distances in place; with NULL,
 * every distance starts at infinity. */
centrik_status lazy_coverage_create(const dataset *dataset, row_array *initial_distances,
                                    lazy_coverage **created);

/* Sets update_threshold so that later batches update every row at min_distance or farther. Returns
 * true if that includes stale rows, in which case all centers must be applied again. */
bool lazy_coverage_set_threshold(lazy_coverage *coverage, double min_distance);

/* Queues passes that move each row at update_threshold or farther to the batch's nearest center,
 * if that is nearer. Batches must be applied in label order. */
centrik_status lazy_coverage_apply_batch(const lazy_coverage *coverage, const center_batch *batch);

/* Returns whether lazy_coverage_relabel is faster than updating the stale rows. */
bool lazy_coverage_should_relabel(const lazy_coverage *coverage, int center_count);

/* Replaces all labels and distances with those to `centers`. Its scratch arrays remain in the data
 * set's arena. */
centrik_status lazy_coverage_relabel(lazy_coverage *coverage, const far_row *centers,
                                     int center_count);

/* Has batches of up to batch_capacity centers prefiltered on tensor cores, if those are enabled and
 * center_count centers in all make that profitable. */
centrik_status lazy_coverage_enable_tensor_cores(lazy_coverage *coverage, int center_count,
                                                 int batch_capacity);

#endif
