/* The host side of cl/kernels/kmeans/update_centers.cl: means, shifts and the convergence test, on
 * every local shard. */
#ifndef CENTRIK_OPS_KMEANS_CENTER_UPDATER_H
#define CENTRIK_OPS_KMEANS_CENTER_UPDATER_H

#include "ops/kmeans/method.h"

typedef struct center_updater {
  const dataset *dataset;
  const assignment_arrays *arrays;
  replicated_array *next_centers;
  replicated_array *summaries;  /* a cluster_summary_t for each cluster */
  int previous_k;               /* of the last assignment */
  replicated_array *transform;  /* a center_transform_t and its arrays */
  replicated_array *means;      /* scratch: one point of doubles for each work-group */
  replicated_array *total_sums; /* over all shards; NULL if there is only one, as is host_sums */
  int64_t *host_sums;
} center_updater;

/* UPDATE_PARAMETERS of cl/kmeans/center_update.cl. */
#define UPDATE_ARGUMENTS(updater)                                                                  \
  REPLICATED_ARGUMENT("shard_state", (updater)->arrays->state),                                    \
      REPLICATED_ARGUMENT("total_sums", (updater)->total_sums),                                    \
      REPLICATED_ARGUMENT("transform", (updater)->transform),                                      \
      INT_ARGUMENT("previous_k", (updater)->previous_k),                                           \
      INT_ARGUMENT("capacity", (updater)->arrays->capacity),                                       \
      REPLICATED_ARGUMENT("centers", (updater)->arrays->centers),                                  \
      REPLICATED_ARGUMENT("next_centers", (updater)->next_centers),                                \
      REPLICATED_ARGUMENT("means", (updater)->means),                                              \
      REPLICATED_ARGUMENT("summaries", (updater)->summaries),                                      \
      REPLICATED_ARGUMENT("shifts", (updater)->arrays->shifts),                                    \
      REPLICATED_ARGUMENT("decrements", (updater)->arrays->decrements)

enum { UPDATE_DEFINES_SIZE = 96 };

/* Writes the build options of cl/kmeans/center_update.cl for a local shard. */
void format_update_defines(const dataset *dataset, int shard_index,
                           char defines[UPDATE_DEFINES_SIZE]);

/* Returns the number of entries of the accumulator of cluster sums. */
int64_t get_cluster_sum_count(const dataset *dataset, int capacity, limb_format format);

/* Creates the updater's arrays, and the state, shifts and decrements of `arrays`, in the data set's
 * arena. */
centrik_status center_updater_init(center_updater *updater, const dataset *dataset,
                                   assignment_arrays *arrays);

/* Queues `phases`, a set of UPDATE_ bits. With several shards, UPDATE_MEANS is collective, and
 * waits to add up their sums on the host. */
centrik_status center_updater_queue(center_updater *updater, unsigned phases);

#endif
