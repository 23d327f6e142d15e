#include "cluster/scores/labelled_rows.h"

#include "base/numbers.h"
#include "base/random.h"

#include <inttypes.h>

/* Sets sizes, cluster_count and row_count from the labels, and validates them. */
static centrik_status count_cluster_sizes(const dataset *dataset, labelled_rows *labelled) {
  ALLOCATE(dataset->arena, labelled->sizes, labelled->k);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    if (labelled->labels[row] < 0) continue;
    labelled->cluster_count += labelled->sizes[labelled->labels[row]]++ == 0;
    labelled->row_count++;
  }
  int cluster_count = labelled->cluster_count;
  if (cluster_count >= 2 && cluster_count < labelled->row_count) return CENTRIK_OK;
  return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DATA,
              "the %" PRId64 " rows to score are in %d cluster%s; scores need at least 2 clusters, "
              "and more rows than clusters",
              labelled->row_count, cluster_count, cluster_count == 1 ? "" : "s");
}

centrik_status labelled_rows_create(const dataset *dataset, const int32_t *labels,
                                    labelled_rows *created) {
  *created = (labelled_rows){0};
  ALLOCATE(dataset->arena, created->labels, dataset->row_count);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    if (labels[row] >= CENTRIK_MAX_CLUSTERS) {
      return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DATA,
                  "the label of row %" PRId64 " is %d; labels must be less than %d", row,
                  labels[row], CENTRIK_MAX_CLUSTERS);
    }
    created->labels[row] =
        labels[row] >= 0 && dataset_get_weight(dataset, row) > 0 ? labels[row] : -1;
    created->k = (int)max_int64(created->k, created->labels[row] + 1);
  }
  return count_cluster_sizes(dataset, created);
}

centrik_status labelled_rows_sample(const dataset *dataset, const labelled_rows *source,
                                    int64_t sample_size, uint64_t seed, labelled_rows *sample) {
  *sample = (labelled_rows){.k = source->k};
  ALLOCATE(dataset->arena, sample->labels, dataset->row_count);
  int64_t remaining_count = source->row_count;
  int64_t needed_count = sample_size;
  for (int64_t row = 0; row < dataset->row_count; row++) {
    random_stream random = {.key = seed, .counter = (uint64_t)row};
    bool is_selected =
        source->labels[row] >= 0 && random_should_select(&random, remaining_count--, needed_count);
    sample->labels[row] = is_selected ? source->labels[row] : -1;
    needed_count -= is_selected;
  }
  return count_cluster_sizes(dataset, sample);
}
