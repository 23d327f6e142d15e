#include "cluster/bounds/medoids/regions.h"

#include "base/numbers.h"
#include "cluster/bounds/assignment.h"
#include "cluster/bounds/medoids/ruin_recreate.h"
#include "cluster/common/site_lists.h"
#include "data/dataset/subset.h"
#include "data/metric/host_distance.h"
#include "data/metric/units.h"
#include "ops/common/distances.h"

#include <stdlib.h>
#include <string.h>

/* The values from here to the functions change results. */
#define MAX_SCALED_COST 0x1p24   /* in mean costs of a row; it keeps the running totals accurate */
#define FULL_COOLING_STEPS 150.0 /* for each row; a shorter cycle starts cooler */
enum {
  MAX_UNDIVIDED_ROWS = 4096,
  REGION_ROWS = 1024,
  MIN_REGION_CLUSTERS = 4,
  MAX_TABLE_ENTRIES = 1 << 24,
  SMALL_CLUSTER_ROWS = 12,
  MAX_STEP_DIVISOR = 16,
  MIN_REPAIR_STEPS = 20000,
  REPAIR_STEPS_PER_ROW = 8,
  REPAIR_ROUNDS = 3
};

typedef struct step_budget {
  double total_steps; /* for the whole input, but within these two limits */
  double min_steps_per_row;
  double max_steps_per_row;
  double cycle_steps_per_row; /* more steps make more cycles */
  int repair_cycle_count;
} step_budget;

static const step_budget budgets[] = {
    [CENTRIK_EFFORT_QUICK] = {.repair_cycle_count = 4},
    [CENTRIK_EFFORT_NORMAL] = {6e5, 10, 1200, 600, 16},
    [CENTRIK_EFFORT_THOROUGH] = {8e6, 150, 12000, 3000, 128},
};

typedef struct region {
  const region_search *search;
  bool *has_cluster; /* by label */
  int32_t *clusters; /* the labels, ascending, so kept medoids come first */
  int64_t *rows;     /* ascending */
  int64_t *sites;    /* the medoids, then the other candidates */
  double *weights;
  float *costs;
  double cost_scale;
  packing_problem problem;
  packing_solution solution;
} region;

/* Selecting a region -------------------------------------------------------------------------- */

typedef struct cluster_summary {
  double distance; /* from the region's first row */
  int64_t size;
  int64_t load;
  int label;
} cluster_summary;

static int compare_distances(const void *first, const void *second) {
  const cluster_summary *a = first, *b = second;
  return a->distance != b->distance ? (a->distance > b->distance) - (a->distance < b->distance)
                                    : a->label - b->label;
}

/* Lists the clusters by the distance of their medoids from a row of `first_cluster`. */
static centrik_status sort_clusters(const region_search *search, int first_cluster,
                                    cluster_summary *clusters) {
  const dataset *dataset = search->dataset;
  int64_t first_row = 0;
  double *point = NULL;
  ALLOCATE(dataset->arena, point, dataset->column_count);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    int label = search->labels[row];
    if (label < 0) continue;
    if (label == first_cluster) first_row = row;
    clusters[label].size++;
    clusters[label].load += get_demand(search->bounds, row);
  }
  TRY(dataset_fetch_points(dataset, &first_row, 1, point));
  for (int i = 0; i < search->k; i++) {
    const double *center = search->points + i * dataset->column_count;
    clusters[i].distance =
        i == first_cluster ? -1 : compute_reduced_distance(dataset, point, center);
    clusters[i].label = i;
  }
  qsort(clusters, (size_t)search->k, sizeof *clusters, compare_distances);
  return CENTRIK_OK;
}

/* Returns the bounds, narrowed toward the mean load by up to one row's demand. Rows are not split,
 * so a region whose total load only just meets the bounds could not be packed. */
static size_bounds narrow_bounds(const region_search *search, const cluster_summary *clusters) {
  size_bounds bounds = *search->bounds;
  int64_t total_load = 0;
  for (int i = 0; i < search->k; i++) total_load += clusters[i].load;
  if (!bounds.demands) return bounds;
  bounds.max_load -=
      clamp_int64(bounds.max_load - ceil_divide(total_load, search->k), 0, bounds.max_demand);
  if (bounds.min_load > 0)
    bounds.min_load += clamp_int64(total_load / search->k - bounds.min_load, 0, bounds.max_demand);
  return bounds;
}

/* Takes the nearest clusters, and then the nearest ones that have the slack that those lack. */
static centrik_status select_clusters(region *region, int first_cluster) {
  const region_search *search = region->search;
  cluster_summary *clusters = NULL;
  ALLOCATE(search->dataset->arena, clusters, search->k);
  TRY(sort_clusters(search, first_cluster, clusters));
  size_bounds bounds = narrow_bounds(search, clusters);
  bool is_undivided = search->dataset->row_count <= MAX_UNDIVIDED_ROWS;
  int64_t row_count = 0;
  double below_max = 0, above_min = 0;
  for (int i = 0; i < search->k; i++) {
    const cluster_summary *cluster = &clusters[i];
    bool is_near = is_undivided || i < MIN_REGION_CLUSTERS || row_count < REGION_ROWS;
    bool adds_slack = (below_max < 0 && cluster->load < bounds.max_load) ||
                      (above_min < 0 && cluster->load > bounds.min_load);
    if (!is_near &&
        (!adds_slack || (row_count + cluster->size) * (region->problem.k + 1) > MAX_TABLE_ENTRIES))
      continue;
    region->has_cluster[cluster->label] = true;
    region->problem.k++;
    row_count += cluster->size;
    below_max += (double)(bounds.max_load - cluster->load);
    above_min += (double)(cluster->load - bounds.min_load);
  }
  region->problem.row_count = (int)row_count;
  return CENTRIK_OK;
}

/* Lists the clusters and rows of the region, and its solution. */
static centrik_status list_rows(region *region) {
  const region_search *search = region->search;
  arena *arena = search->dataset->arena;
  packing_problem *problem = &region->problem;
  int32_t *indices = NULL; /* by label */
  ALLOCATE(arena, indices, search->k);
  ALLOCATE(arena, region->clusters, problem->k);
  ALLOCATE(arena, region->solution.sites, problem->k);
  ALLOCATE(arena, region->solution.labels, problem->row_count);
  ALLOCATE(arena, region->rows, problem->row_count);
  ALLOCATE(arena, region->weights, problem->row_count);
  ALLOCATE(arena, problem->bounds.demands, problem->row_count);
  for (int label = 0, count = 0; label < search->k; label++) {
    if (!region->has_cluster[label]) continue;
    problem->kept_count += label < search->kept_count;
    region->clusters[count] = label;
    region->solution.sites[count] = indices[label] = count;
    count++;
  }
  problem->weights = region->weights;
  problem->bounds.total_demand = 0;
  for (int64_t row = 0, count = 0; row < search->dataset->row_count; row++) {
    int label = search->labels[row];
    if (label < 0 || !region->has_cluster[label]) continue;
    region->rows[count] = row;
    region->weights[count] = get_positive_weight(search->dataset, row);
    region->solution.labels[count] = indices[label];
    problem->bounds.total_demand += problem->bounds.demands[count++] =
        get_demand(search->bounds, row);
  }
  return CENTRIK_OK;
}

/* A region of a large input takes its own rows as candidates, if sites are rows. */
static centrik_status list_sites(region *region) {
  const region_search *search = region->search;
  const dataset *dataset = search->dataset;
  packing_problem *problem = &region->problem;
  bool uses_own_rows =
      sites_are_rows(dataset) && search->candidates.count > REGION_ROWS && problem->k < search->k;
  centrik_row_list others =
      uses_own_rows ? (centrik_row_list){region->rows, problem->row_count} : search->candidates;
  int64_t max_count = MAX_TABLE_ENTRIES / problem->row_count - problem->k;
  if (max_count <= 0 || problem->kept_count == problem->k) others.count = 0;
  if (others.count > 0) TRY(subsample_sites(dataset->arena, max_count, &others));
  int64_t *open_sites = NULL;
  ALLOCATE(dataset->arena, open_sites, search->k);
  ALLOCATE(dataset->arena, region->sites, problem->k + others.count);
  memcpy(open_sites, search->sites, (size_t)search->k * sizeof *open_sites);
  centrik_row_list medoids = sort_sites(open_sites, search->k);
  for (int i = 0; i < problem->k; i++)
    region->sites[problem->site_count++] = search->sites[region->clusters[i]];
  for (int64_t i = 0; i < others.count; i++) {
    int64_t site = others.rows[i];
    if (!contains_site(medoids, site) && contains_site(search->candidates, site))
      region->sites[problem->site_count++] = site;
  }
  return CENTRIK_OK;
}

/* The table of costs -------------------------------------------------------------------------- */

typedef struct table_writer {
  region *region;
  int first_site;
} table_writer;

static void write_costs(void *user, const distance_batch *batch) {
  const table_writer *writer = user;
  const region *region = writer->region;
  const dataset *dataset = region->search->dataset;
  for (int64_t i = 0; i < batch->row_count; i++) {
    int64_t row = batch->first_row + i;
    float *costs =
        region->costs + row * region->problem.site_count + writer->first_site + batch->first_point;
    for (int point = 0; point < batch->point_count; point++) {
      double reduced = get_batch_distance(batch, point, i);
      double cost =
          region->weights[row] * reduced_to_distance(dataset, reduced) * region->cost_scale;
      costs[point] = (float)(cost < MAX_SCALED_COST ? cost : MAX_SCALED_COST);
    }
  }
}

/* Adds the finite costs of the solution to cost_scale. */
static void add_solution_costs(void *user, const distance_batch *batch) {
  region *region = user;
  const dataset *dataset = region->search->dataset;
  for (int64_t i = 0; i < batch->row_count; i++) {
    int64_t row = batch->first_row + i;
    int point = region->solution.labels[row] - batch->first_point;
    if (!is_valid_index(point, batch->point_count)) continue;
    double reduced = get_batch_distance(batch, point, i);
    if (reduced_to_input_units(dataset, reduced) < INFINITY)
      region->cost_scale += region->weights[row] * reduced_to_distance(dataset, reduced);
  }
}

static centrik_status fill_table(region *region) {
  enum { SITES_PER_FETCH = 256 };
  const dataset *parent = region->search->dataset;
  packing_problem *problem = &region->problem;
  dataset *sample = NULL;
  double *points = NULL;
  if (problem->row_count < parent->row_count)
    TRY(dataset_create_sample(parent, (centrik_row_list){region->rows, problem->row_count},
                              &sample));
  const dataset *rows = sample ? sample : parent;
  ALLOCATE(parent->arena, points, max_int64(SITES_PER_FETCH, problem->k) * parent->column_count);
  TRY(dataset_fetch_points(parent, region->sites, problem->k, points));
  TRY(visit_pairwise_distances(rows, points, problem->k, add_solution_costs, region));
  double max_distance = reduced_to_distance(parent, get_max_reduced_distance(parent));
  double mean_cost = region->cost_scale > 0 ? region->cost_scale / problem->row_count
                                            : max_distance / problem->row_count;
  region->cost_scale = 1 / fmax(mean_cost, 0x1p-1000);
  for (int first = 0; first < problem->site_count; first += SITES_PER_FETCH) {
    int count = (int)min_int64(SITES_PER_FETCH, problem->site_count - first);
    TRY(dataset_fetch_points(parent, region->sites + first, count, points));
    TRY(visit_pairwise_distances(rows, points, count, write_costs, &(table_writer){region, first}));
  }
  return CENTRIK_OK;
}

/* Searching ----------------------------------------------------------------------------------- */

static annealing_schedule make_schedule(const region *region, centrik_effort effort,
                                        bool only_repairs) {
  const step_budget *budget = &budgets[effort];
  int64_t row_count = region->problem.row_count;
  if (only_repairs) {
    return (annealing_schedule){budget->repair_cycle_count,
                                MIN_REPAIR_STEPS +
                                    REPAIR_STEPS_PER_ROW * min_int64(row_count, MAX_UNDIVIDED_ROWS),
                                .first_fraction = 1, .only_repairs = true};
  }
  double steps = budget->total_steps / (double)region->search->dataset->row_count;
  steps = fmin(fmax(steps, budget->min_steps_per_row), budget->max_steps_per_row);
  /* A step that moves a medoid takes time in proportion to its rows. */
  steps /=
      (double)clamp_int64(row_count / region->problem.k / SMALL_CLUSTER_ROWS, 1, MAX_STEP_DIVISOR);
  int cycle_count = (int)ceil(steps / budget->cycle_steps_per_row);
  return (annealing_schedule){cycle_count, (int64_t)(steps * (double)row_count / cycle_count),
                              .first_fraction = 1 - sqrt(fmin(steps / FULL_COOLING_STEPS, 1))};
}

static centrik_status store_solution(const region *region) {
  const region_search *search = region->search;
  for (int i = 0; i < region->problem.row_count; i++)
    search->labels[region->rows[i]] = region->clusters[region->solution.labels[i]];
  for (int i = 0; i < region->problem.k; i++) {
    int label = region->clusters[i];
    search->sites[label] = region->sites[region->solution.sites[i]];
    TRY(dataset_fetch_points(search->dataset, &search->sites[label], 1,
                             search->points + label * search->dataset->column_count));
  }
  return CENTRIK_OK;
}

/* Anneals the region around first_cluster, and marks its clusters in is_visited. */
static centrik_status search_region(const region_search *search, int first_cluster,
                                    centrik_effort effort, bool only_repairs, bool *is_visited) {
  arena *arena = search->dataset->arena;
  region region = {search, .problem.bounds = *search->bounds};
  ALLOCATE(arena, region.has_cluster, search->k);
  TRY_SCOPED(arena, select_clusters(&region, first_cluster));
  for (int i = 0; i < search->k; i++) is_visited[i] |= region.has_cluster[i];
  if (region.problem.row_count == 0) return CENTRIK_OK;
  TRY(list_rows(&region));
  TRY(list_sites(&region));
  ALLOCATE(arena, region.costs, (int64_t)region.problem.row_count * region.problem.site_count);
  region.problem.costs = region.costs;
  TRY_SCOPED(arena, fill_table(&region));
  TRY(anneal_packing(search->dataset->execution->job, arena, &region.problem,
                     make_schedule(&region, effort, only_repairs), search->random,
                     &region.solution));
  return store_solution(&region);
}

/* Covers the clusters with regions; if only_repairs, just those that violate their bounds. */
static centrik_status cover_clusters(const region_search *search, centrik_effort effort,
                                     bool only_repairs) {
  const dataset *dataset = search->dataset;
  job *job = dataset->execution->job;
  progress_span span = job->span;
  bool *is_visited = NULL;
  int64_t *loads = NULL;
  ALLOCATE(dataset->arena, is_visited, search->k);
  ALLOCATE(dataset->arena, loads, search->k);
  add_loads(search->bounds, search->labels, dataset->row_count, loads);
  for (int i = 0; i < search->k; i++)
    is_visited[i] = only_repairs && get_violation(search->bounds, loads[i]) == 0;
  double share = dataset->row_count <= MAX_UNDIVIDED_ROWS ? 1 : 0;
  for (int i = 0; i < search->k; i++) {
    if (is_visited[i]) continue;
    job_set_progress_span(job, span, (double)i / search->k,
                          fmax((double)(i + 1) / search->k, share));
    TRY_SCOPED(dataset->arena, search_region(search, i, effort, only_repairs, is_visited));
  }
  job->span = span;
  return CENTRIK_OK;
}

centrik_status improve_regions(region_search search, centrik_effort effort) {
  TRY_SCOPED(search.dataset->arena, cover_clusters(&search, effort, false));
  return CENTRIK_OK;
}

centrik_status repair_regions(region_search search, centrik_effort effort) {
  int round_count = search.dataset->row_count <= MAX_UNDIVIDED_ROWS ? 1 : REPAIR_ROUNDS;
  for (int round = 0; round < round_count; round++)
    TRY_SCOPED(search.dataset->arena, cover_clusters(&search, effort, true));
  return CENTRIK_OK;
}
