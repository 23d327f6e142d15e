/* A set of centers with each row's label and distance, in host memory. */
#ifndef CENTRIK_CLUSTER_KCENTER_SEARCH_HOST_ASSIGNMENT_H
#define CENTRIK_CLUSTER_KCENTER_SEARCH_HOST_ASSIGNMENT_H

#include "ops/kcenter/far_rows.h"

typedef struct host_assignment {
  const dataset *dataset;
  int k;
  int64_t *centers; /* sites */
  int32_t *labels;
  double *distances; /* reduced */
  double radius;     /* the maximum distance of a row of positive weight */
} host_assignment;

/* Allocates the arrays for up to k centers in the data set's arena. */
centrik_status host_assignment_init(const dataset *dataset, int k, host_assignment *assignment);

/* Copies the labels and distances from row arrays, and computes the radius. */
centrik_status host_assignment_read(host_assignment *assignment, row_array *labels,
                                    row_array *distances);

/* Recomputes the labels, distances and radius from assignment->centers. */
centrik_status host_assignment_update(host_assignment *assignment);

/* Splits each cluster into bucket_count buckets, a power of two, by row index, and writes each
 * bucket's farthest row of positive weight to farthest[label * bucket_count + bucket]. A bucket
 * without one gets a negative distance. */
void host_assignment_find_farthest(const host_assignment *assignment, int bucket_count,
                                   far_row *farthest);

#endif
