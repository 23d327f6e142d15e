#include "data/graph/shortest_paths.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "data/graph/delta_stepping.h"
#include "data/graph/node_order.h"
#include "data/input/matrix.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>

#define OPERATIONS_BETWEEN_POLLS 2e7

enum {
  STRIP_SITES = 8,
  MIN_SITES_PER_THREAD =
      24 /* beyond two threads, so that they need half the memory of the matrix */
};

/* With more entries, a matrix is computed only for a call that cannot do without it. This limit and
 * the next change results. */
#define MAX_OPTIONAL_MATRIX_ENTRIES (INT64_C(1) << 28)
/* Up to this many nodes, a matrix has every site, which gives k-center a better lower bound. */
enum { MAX_NODES_WITH_ALL_SITES = 2048 };

static double get_max_length(const graph *graph, search search) {
  double max_length = 0;
  for (int node = 0; node < graph->node_count; node++)
    max_length = fmax(max_length, search.lengths[node]);
  return max_length;
}

/* The extent of a graph's shortest paths. */
typedef struct path_range {
  bool is_connected; /* every node has a path to every other */
  double max_length; /* at least half of any finite entry; an entry, if is_connected */
} path_range;

static centrik_status measure_undirected_paths(const path_finder *finder,
                                               const centrik_options *options,
                                               error_state *error_state, path_range *range) {
  const graph *graph = &finder->graph;
  search search = finder->from_site;
  int component_count = 0;
  reset_distances(graph, search, INFINITY);
  for (int node = 0; node < graph->node_count; node++) {
    if ((options->weights && !(options->weights[node] > 0)) || search.lengths[node] < INFINITY)
      continue;
    component_count++;
    run_dijkstra(graph, node, search);
  }
  if (options->k > 0 && component_count > options->k && !options->init_centers &&
      options->outlier_count == 0) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "the graph has %d connected components, more than k = %" PRId64
                "; each needs a center of its own",
                component_count, options->k);
  }
  range->is_connected = component_count <= 1;
  for (int node = 0; node < graph->node_count; node++) {
    if (search.lengths[node] < INFINITY) continue;
    range->is_connected = false;
    run_dijkstra(graph, node, search);
  }
  range->max_length = get_max_length(graph, search);
  return CENTRIK_OK;
}

/* In a strongly connected graph, some path between any two nodes passes through node 0. In any
 * other, a shortest path leaves each node at most once. */
static path_range measure_directed_paths(const path_finder *finder) {
  const graph *directions[] = {&finder->graph, &finder->reversed};
  double max_length = 0;
  for (int i = 0; i < COUNT_OF(directions); i++) {
    reset_distances(directions[i], finder->from_site, INFINITY);
    run_dijkstra(directions[i], 0, finder->from_site);
    max_length = fmax(max_length, get_max_length(directions[i], finder->from_site));
  }
  if (max_length < INFINITY) return (path_range){true, max_length};
  double total_length = 0;
  for (int node = 0; node < finder->graph.node_count; node++) {
    double longest_edge = 0;
    FOR_EACH_EDGE(&finder->graph, node, edge) longest_edge = fmax(longest_edge, edge->length);
    total_length += longest_edge;
  }
  return (path_range){false, total_length};
}

/* Sets costs->no_path_cost, and the same field and large_cost of its path_finder. */
static centrik_status analyze_paths(const centrik_options *options, error_state *error_state,
                                    cost_matrix *costs) {
  path_finder *finder = costs->path_finder;
  path_range range = {0};
  if (finder->graph.is_directed) {
    range = measure_directed_paths(finder);
  } else {
    TRY(measure_undirected_paths(finder, options, error_state, &range));
  }
  if (!range.is_connected) {
    costs->no_path_cost =
        select_no_path_cost(range.max_length, options->weights, finder->graph.node_count);
  }
  finder->no_path_cost = range.is_connected ? INFINITY : costs->no_path_cost;
  finder->large_cost = fmax(range.max_length, costs->no_path_cost);
  return CENTRIK_OK;
}

double find_path_length(path_finder *finder, int row, int site) {
  if (row == site) return 0;
  if (site != finder->cached_site)
    find_all_paths(&finder->graph, site, finder->no_path_cost, finder->from_site);
  finder->cached_site = site;
  return finder->from_site.lengths[row];
}

const double *find_paths_from_row(path_finder *finder, int row) {
  find_all_paths(&finder->reversed, row, finder->no_path_cost, finder->from_row);
  return finder->from_row.lengths;
}

/* A site's costs are a column, so each thread fills a strip of STRIP_SITES adjacent columns at a
 * time. */
typedef struct matrix_builder {
  const path_finder *finder;
  const cost_matrix *costs;
  const double *center_nodes; /* the node of each site, if the sites are given centers */
  ordered_graph ordered;
  char *values;
  search searches[PARALLEL_MAX_THREADS];
  char *strips[PARALLEL_MAX_THREADS]; /* [STRIP_SITES][ordered node], in the matrix's type */
  _Atomic int next_site;
  int end_site;
} matrix_builder;

static int get_site_node(const matrix_builder *builder, int site) {
  if (builder->center_nodes) return (int)builder->center_nodes[site];
  return builder->costs->site_nodes.count ? (int)builder->costs->site_nodes.rows[site] : site;
}

static void fill_strip(const matrix_builder *builder, int thread_index, int first_site, int count) {
  const ordered_graph *ordered = &builder->ordered;
  const centrik_matrix *matrix = &builder->costs->matrix;
  int64_t node_count = ordered->graph.node_count;
  search search = builder->searches[thread_index];
  char *strip = builder->strips[thread_index];
  for (int i = 0; i < count; i++) {
    int source = ordered->ordered_nodes[get_site_node(builder, first_site + i)];
    find_all_paths(&ordered->graph, source, builder->finder->no_path_cost, search);
    narrow_values(matrix->type, search.lengths, node_count,
                  strip + (size_t)(i * node_count) * get_type_size(matrix->type));
  }
  for (int64_t node = 0; node < node_count; node++) {
    int64_t first = ordered->original_nodes[node] * matrix->columns + first_site;
    for (int i = 0; i < count; i++) {
      if (matrix->type == CENTRIK_FLOAT32) {
        ((float *)builder->values)[first + i] = ((const float *)strip)[i * node_count + node];
      } else {
        ((double *)builder->values)[first + i] = ((const double *)strip)[i * node_count + node];
      }
    }
  }
}

static void fill_strips(void *user, int thread_index) {
  matrix_builder *builder = user;
  for (;;) {
    int first = atomic_fetch_add(&builder->next_site, STRIP_SITES);
    if (first >= builder->end_site) return;
    fill_strip(builder, thread_index, first,
               (int)min_int64(STRIP_SITES, builder->end_site - first));
  }
}

static centrik_status fill_matrix(job *job, matrix_builder *builder) {
  const graph *graph = &builder->finder->graph;
  int64_t site_count = builder->costs->matrix.columns;
  int thread_count = (int)clamp_int64(
      job->thread_count, 1,
      max_int64(site_count / MIN_SITES_PER_THREAD, 1 + (site_count > STRIP_SITES)));
  for (int i = 0; i < thread_count; i++) {
    TRY(search_create(&job->arena, graph->node_count, &builder->searches[i]));
    ALLOCATE(&job->arena, builder->strips[i],
             (size_t)graph->node_count * STRIP_SITES * get_type_size(builder->costs->matrix.type));
  }
  TRY(order_graph(&job->arena, graph, &builder->ordered));
  double operations_per_search =
      (double)(graph->edge_offsets[graph->node_count] + INT64_C(32) * graph->node_count);
  int64_t sites_per_poll =
      round_up((int64_t)(OPERATIONS_BETWEEN_POLLS / operations_per_search) + 1, STRIP_SITES);
  while (builder->end_site < site_count) {
    builder->next_site = builder->end_site;
    builder->end_site =
        (int)min_int64(builder->end_site + sites_per_poll * thread_count, site_count);
    parallel_run(thread_count, fill_strips, builder);
    TRY(job_poll(job));
  }
  return CENTRIK_OK;
}

static bool is_matrix_within_limit(int64_t node_count, int64_t site_count) {
  return node_count * site_count <= (int64_t)CENTRIK_MAX_NODES * CENTRIK_MAX_NODES;
}

static centrik_status compute_cost_matrix(job *job, cost_requirements requirements,
                                          int64_t site_count, cost_matrix *costs) {
  arena *arena = &job->arena;
  matrix_builder builder = {.finder = costs->path_finder, .costs = costs};
  int node_count = builder.finder->graph.node_count;
  if (!is_matrix_within_limit(node_count, site_count)) {
    return FAIL(
        arena->error_state, CENTRIK_ERROR_DATA,
        "the paths from %d nodes to %" PRId64 " are over the limit of %d x %d, and %s needs "
        "a table of them",
        node_count, site_count, CENTRIK_MAX_NODES, CENTRIK_MAX_NODES, requirements.matrix_user);
  }
  if (site_count < node_count && requirements.only_centers) {
    TRY(restrict_sites_to_centers(arena, requirements.only_centers, node_count, costs,
                                  &builder.center_nodes));
  } else if (site_count < node_count) {
    costs->site_nodes = requirements.only_sites;
  }
  ALLOCATE(arena, builder.values,
           (size_t)(node_count * site_count) * get_type_size(costs->matrix.type));
  costs->matrix.columns = site_count;
  costs->matrix.values = builder.values;
  costs->path_finder = NULL;
  TRY_SCOPED(arena, fill_matrix(job, &builder));
  return CENTRIK_OK;
}

centrik_status load_graph(job *job, const centrik_matrix *edges, bool is_directed,
                          cost_matrix *costs) {
  path_finder *finder = NULL;
  ALLOCATE(&job->arena, finder, 1);
  TRY(read_graph(&job->arena, edges, is_directed, &finder->graph));
  int node_count = finder->graph.node_count;
  finder->cached_site = -1;
  costs->path_finder = finder;
  costs->matrix = (centrik_matrix){.rows = node_count, .columns = node_count};
  TRY(reverse_graph(&job->arena, &finder->graph, &finder->reversed));
  return search_create(&job->arena, node_count, &finder->from_site);
}

static int64_t count_required_sites(cost_requirements requirements, int node_count) {
  if (requirements.only_centers) return min_int64(requirements.only_centers->rows, node_count);
  bool is_restricted = requirements.only_sites.count > 0 && node_count > MAX_NODES_WITH_ALL_SITES;
  return is_restricted ? requirements.only_sites.count : node_count;
}

centrik_status compute_graph_costs(job *job, const centrik_options *options,
                                   cost_requirements requirements, cost_matrix *costs) {
  path_finder *finder = costs->path_finder;
  const graph *graph = &finder->graph;
  TRY(analyze_paths(options, job->arena.error_state, costs));
  bool fits_floats = graph->min_positive_length > 0x1p-100 &&
                     fmax(graph->max_length, costs->no_path_cost) < 0x1p100;
  costs->matrix.type = fits_floats ? CENTRIK_FLOAT32 : CENTRIK_FLOAT64;
  /* With edges this short, the quantum of the entries can decide the precision (see
   * dataset_has_sufficient_precision), and only the matrix shows it. */
  bool should_store_matrix =
      graph->min_positive_length < 0x1p-39 * fmax(finder->large_cost * 0x1p-48, 1) || !fits_floats;
  int64_t site_count = count_required_sites(requirements, graph->node_count);
  bool is_matrix_preferred = !requirements.is_site_by_site &&
                             graph->node_count * site_count <= MAX_OPTIONAL_MATRIX_ENTRIES;
  if (requirements.matrix_user || is_matrix_preferred ||
      (should_store_matrix && is_matrix_within_limit(graph->node_count, site_count)))
    return compute_cost_matrix(job, requirements, site_count, costs);
  return search_create(&job->arena, graph->node_count, &finder->from_row);
}
