#include "ops/probes/known_answer.h"

#include "base/elements/element_type.h"
#include "data/metric/host_distance.h"
#include "ops/kmeans/partition.h"
#include "ops/probes/probe_dataset.h"

#include <math.h>
#include <stdio.h>

#define SUM_RELATIVE_TOLERANCE 1e-6
#define MEAN_TOLERANCE 1e-6 /* relative to the largest magnitude in the rows */

typedef struct labelling {
  int32_t labels[KNOWN_ANSWER_ROW_COUNT];
  double distances[KNOWN_ANSWER_ROW_COUNT];
  double sum;
} labelling;

static centrik_status label_on_device(const dataset *dataset, labelling *actual) {
  partition *partition = NULL;
  row_array *distances = NULL;
  TRY(partition_create(dataset, KNOWN_ANSWER_K, LABELS_ONLY, &partition));
  TRY(row_reals_create(dataset, 1, &distances));
  TRY(partition_assign(partition, dataset->store->given_centers, KNOWN_ANSWER_K));
  TRY(partition_measure(partition, distances, &actual->sum));
  TRY(row_ints_read(partition->labels, actual->labels));
  return row_reals_read(distances, actual->distances);
}

static centrik_status label_on_host(const dataset *dataset, labelling *expected) {
  expected->sum = 0;
  for (int64_t row = 0; row < KNOWN_ANSWER_ROW_COUNT; row++) {
    double point[KNOWN_ANSWER_COLUMN_COUNT];
    TRY(dataset_fetch_points(dataset, &row, 1, point));
    expected->distances[row] = INFINITY;
    for (int64_t label = 0; label < KNOWN_ANSWER_K; label++) {
      const double *center = dataset->store->given_centers + label * KNOWN_ANSWER_COLUMN_COUNT;
      double distance = compute_reduced_distance(dataset, point, center);
      if (distance >= expected->distances[row]) continue;
      expected->distances[row] = distance;
      expected->labels[row] = (int32_t)label;
    }
    expected->sum += expected->distances[row];
  }
  return CENTRIK_OK;
}

static verdict compare_labellings(const labelling *actual, const labelling *expected) {
  verdict failure = {.kind = VERDICT_FAILED};
  for (int row = 0; row < KNOWN_ANSWER_ROW_COUNT; row++) {
    if (actual->labels[row] == expected->labels[row] &&
        actual->distances[row] == expected->distances[row])
      continue;
    (void)snprintf(failure.reason, sizeof failure.reason,
                   "row %d has label %d at distance %.9g, expected %d at %.9g", row,
                   actual->labels[row], actual->distances[row], expected->labels[row],
                   expected->distances[row]);
    return failure;
  }
  if (fabs(actual->sum - expected->sum) <= SUM_RELATIVE_TOLERANCE * expected->sum)
    return (verdict){.kind = VERDICT_PASSED};
  (void)snprintf(failure.reason, sizeof failure.reason,
                 "the sum of the distances is %.9g, expected %.9g", actual->sum, expected->sum);
  return failure;
}

/* Puts row i in cluster i mod k, and fails *verdict if a mean differs from the host's. */
static centrik_status compare_means(const dataset *dataset, verdict *verdict) {
  enum { VALUE_COUNT = KNOWN_ANSWER_K * KNOWN_ANSWER_COLUMN_COUNT };
  double actual[VALUE_COUNT] = {0};
  double sums[VALUE_COUNT] = {0};
  int row_counts[KNOWN_ANSWER_K] = {0};
  partition *partition = NULL;
  TRY(partition_create(dataset, KNOWN_ANSWER_K, LABELS_AND_MEANS, &partition));
  TRY(partition_assign_round_robin(partition, actual, KNOWN_ANSWER_K));
  double max_magnitude = 0;
  for (int64_t row = 0; row < KNOWN_ANSWER_ROW_COUNT; row++) {
    double point[KNOWN_ANSWER_COLUMN_COUNT];
    TRY(dataset_fetch_points(dataset, &row, 1, point));
    row_counts[row % KNOWN_ANSWER_K]++;
    for (int j = 0; j < KNOWN_ANSWER_COLUMN_COUNT; j++) {
      sums[row % KNOWN_ANSWER_K * KNOWN_ANSWER_COLUMN_COUNT + j] += point[j];
      max_magnitude = fmax(max_magnitude, fabs(point[j]));
    }
  }
  for (int i = 0; i < VALUE_COUNT; i++) {
    int cluster = i / KNOWN_ANSWER_COLUMN_COUNT;
    double expected = sums[i] / row_counts[cluster];
    if (fabs(actual[i] - expected) <= MEAN_TOLERANCE * max_magnitude) continue;
    verdict->kind = VERDICT_FAILED;
    (void)snprintf(verdict->reason, sizeof verdict->reason,
                   "the mean of cluster %d has the value %.9g, expected %.9g", cluster, actual[i],
                   expected);
    break;
  }
  return CENTRIK_OK;
}

static centrik_status compute_and_compare(job *job, device *device, verdict *verdict) {
  enum { VALUE_COUNT = KNOWN_ANSWER_ROW_COUNT * KNOWN_ANSWER_COLUMN_COUNT };
  centrik_matrix rows;
  double *values = NULL;
  dataset *dataset = NULL;
  labelling actual = {0};
  labelling expected = {0};
  TRY(generate_probe_rows(&job->arena, KNOWN_ANSWER_ROW_COUNT, KNOWN_ANSWER_COLUMN_COUNT, &rows));
  /* Doubles are shifted before they are narrowed, so the means pass through the input transform. */
  ALLOCATE(&job->arena, values, VALUE_COUNT);
  widen_values(rows.type, rows.values, VALUE_COUNT, values);
  rows.type = CENTRIK_FLOAT64;
  rows.values = values;
  TRY(load_with_centers(job, &device, force_only_optimizations(OPTIMIZATION_DOT_PREFILTER), &rows,
                        KNOWN_ANSWER_K, &dataset));
  TRY(label_on_device(dataset, &actual));
  TRY(label_on_host(dataset, &expected));
  struct verdict result = compare_labellings(&actual, &expected);
  if (result.kind == VERDICT_PASSED) TRY(compare_means(dataset, &result));
  *verdict = result;
  return CENTRIK_OK;
}

centrik_status run_known_answer_test(job *job, device *device, verdict *verdict) {
  TRY_SCOPED(&job->arena, compute_and_compare(job, device, verdict));
  return CENTRIK_OK;
}
