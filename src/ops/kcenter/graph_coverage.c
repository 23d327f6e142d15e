#include "ops/kcenter/graph_coverage.h"

#include "data/exec/arrays.h"
#include "data/graph/shortest_paths.h"
#include "data/metric/host_distance.h"

struct graph_coverage {
  const dataset *dataset;
  search search; /* never reset, so each search stops at nodes that an earlier center is as near */
  double *converted_lengths; /* the path lengths from which `distances` were computed */
  double *distances;         /* reduced */
  int32_t *labels;
  int applied_count;
  far_row farthest;
};

centrik_status graph_coverage_create(const dataset *dataset, graph_coverage **created) {
  const path_finder *path_finder = dataset->store->path_finder;
  graph_coverage *coverage = NULL;
  ALLOCATE(dataset->arena, coverage, 1);
  coverage->dataset = dataset;
  TRY(search_create(dataset->arena, path_finder->graph.node_count, &coverage->search));
  reset_distances(&path_finder->graph, coverage->search, path_finder->no_path_cost);
  ALLOCATE(dataset->arena, coverage->converted_lengths, dataset->row_count);
  ALLOCATE(dataset->arena, coverage->distances, dataset->row_count);
  ALLOCATE(dataset->arena, coverage->labels, dataset->row_count);
  for (int64_t node = 0; node < dataset->row_count; node++)
    coverage->distances[node] = coverage->converted_lengths[node] = INFINITY;
  *created = coverage;
  return CENTRIK_OK;
}

/* A shorter path that rounds to the same reduced distance is a tie, so the label stays. */
static void apply_center(graph_coverage *coverage, int site) {
  const dataset *dataset = coverage->dataset;
  const double *lengths = coverage->search.lengths;
  run_dijkstra(&dataset->store->path_finder->graph, site, coverage->search);
  for (int64_t node = 0; node < dataset->row_count; node++) {
    if (lengths[node] == coverage->converted_lengths[node]) continue;
    coverage->converted_lengths[node] = lengths[node];
    double distance = path_length_to_reduced(dataset, lengths[node]);
    if (distance < coverage->distances[node]) coverage->labels[node] = coverage->applied_count;
    coverage->distances[node] = distance;
  }
  coverage->applied_count++;
}

centrik_status graph_coverage_apply_centers(graph_coverage *coverage, const far_row *centers,
                                            int count) {
  while (coverage->applied_count < count) {
    apply_center(coverage, (int)centers[coverage->applied_count].row);
    TRY(job_poll(coverage->dataset->execution->job));
  }
  return CENTRIK_OK;
}

far_row_list graph_coverage_list_farthest(graph_coverage *coverage) {
  far_row farthest = make_threshold_above(0);
  for (int64_t node = 0; node < coverage->dataset->row_count; node++) {
    double distance = coverage->distances[node];
    if (distance > farthest.distance && dataset_get_weight(coverage->dataset, node) > 0)
      farthest = (far_row){node, distance};
  }
  coverage->farthest = farthest;
  return (far_row_list){
      .items = &coverage->farthest, .count = farthest.row >= 0, .threshold = farthest};
}

centrik_status graph_coverage_copy_labels(const graph_coverage *coverage, row_array **labels,
                                          row_array **distances) {
  TRY(row_ints_upload(coverage->dataset, coverage->labels, labels));
  return row_reals_upload(coverage->dataset, coverage->distances, distances);
}
