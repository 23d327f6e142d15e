#include "cluster/kcenter/search/host_assignment.h"

#include "ops/kcenter/coverage.h"

centrik_status host_assignment_init(const dataset *dataset, int k, host_assignment *assignment) {
  *assignment = (host_assignment){.dataset = dataset, .k = k};
  ALLOCATE(dataset->arena, assignment->centers, k);
  ALLOCATE(dataset->arena, assignment->labels, dataset->row_count);
  ALLOCATE(dataset->arena, assignment->distances, dataset->row_count);
  return CENTRIK_OK;
}

static double compute_radius(const host_assignment *assignment) {
  const dataset *dataset = assignment->dataset;
  double radius = 0;
  for (int64_t row = 0; row < dataset->row_count; row++) {
    double distance = assignment->distances[row];
    if (distance > radius && dataset_get_weight(dataset, row) > 0) radius = distance;
  }
  return radius;
}

centrik_status host_assignment_read(host_assignment *assignment, row_array *labels,
                                    row_array *distances) {
  TRY(row_ints_read(labels, assignment->labels));
  TRY(row_reals_read(distances, assignment->distances));
  assignment->radius = compute_radius(assignment);
  return CENTRIK_OK;
}

centrik_status host_assignment_update(host_assignment *assignment) {
  TRY(compute_nearest_sites(assignment->dataset,
                            (centrik_row_list){assignment->centers, assignment->k},
                            assignment->labels, assignment->distances));
  assignment->radius = compute_radius(assignment);
  return CENTRIK_OK;
}

void host_assignment_find_farthest(const host_assignment *assignment, int bucket_count,
                                   far_row *farthest) {
  const dataset *dataset = assignment->dataset;
  for (int64_t i = 0; i < (int64_t)assignment->k * bucket_count; i++)
    farthest[i] = (far_row){0, -1};
  for (int64_t row = 0; row < dataset->row_count; row++) {
    int64_t bucket = (int64_t)assignment->labels[row] * bucket_count + (row & (bucket_count - 1));
    double distance = assignment->distances[row];
    if (distance > farthest[bucket].distance && dataset_get_weight(dataset, row) > 0)
      farthest[bucket] = (far_row){row, distance};
  }
}
