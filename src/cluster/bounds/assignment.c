#include "cluster/bounds/assignment.h"

#include "base/numbers.h"
#include "base/parallel.h"

#include <string.h>

/* The costs of a row without supply are scaled by this, so that prices are negligible. */
#define UNPRICED_SCALE 0x1p64
#define MAX_SUPPLY 0x1p24

enum {
  MIN_ROUND_LIMIT = 100, /* of column generation; it guards against cycling among tied flows */
  MAX_DEMAND_EXTENSIONS = 32,
  MIN_SUBSET_CENTERS = 8,
  MIN_ROWS_PER_THREAD = 1 << 14
};

/* Sets the bounds of the flow. Rounded supplies may need slightly wider ones than the demands. */
static void set_load_bounds(bounded_assignment *assignment) {
  const size_bounds *bounds = assignment->bounds;
  transport *transport = &assignment->transport;
  int64_t total = assignment->lists.has_outlier_entry ? -bounds->outlier_count : 0;
  for (int64_t row = 0; row < assignment->dataset->row_count; row++)
    total += transport->supplies[row];
  int64_t min_load = llround((double)bounds->min_load * assignment->supply_per_unit);
  int64_t max_load = llround((double)bounds->max_load * assignment->supply_per_unit);
  for (int cluster = 0; cluster < assignment->k; cluster++) {
    transport->min_loads[cluster] = min_int64(min_load, total / assignment->k);
    transport->max_loads[cluster] = max_int64(max_load, ceil_divide(total, assignment->k));
  }
  if (assignment->lists.has_outlier_entry)
    transport->min_loads[assignment->k] = transport->max_loads[assignment->k] =
        bounds->outlier_count;
}

centrik_status bounded_assignment_init(bounded_assignment *assignment, const dataset *dataset,
                                       const centrik_options *options, const size_bounds *bounds) {
  *assignment = (bounded_assignment){
      dataset, bounds, (int)options->k,
      .lists = {.k = (int)options->k,
                .has_outlier_entry = bounds->outlier_count > 0 && !bounds->demands,
                .sums_distances = options->objective == CENTRIK_OBJECTIVE_SUM},
      .supply_per_unit = fmin(1, MAX_SUPPLY / (double)max_int64(bounds->max_demand, 1))};
  ALLOCATE(dataset->arena, assignment->labels, dataset->row_count);
  ALLOCATE(dataset->arena, assignment->row_costs, dataset->row_count);
  TRY(center_lists_init(&assignment->lists, dataset));
  TRY(transport_init(&assignment->transport, &assignment->lists));
  fix_outliers(assignment, NULL);
  return CENTRIK_OK;
}

void fix_outliers(bounded_assignment *assignment, const bool *is_outlier) {
  const dataset *dataset = assignment->dataset;
  assignment->is_outlier = is_outlier;
  for (int64_t row = 0; row < dataset->row_count; row++) {
    int64_t demand = is_outlier && is_outlier[row] ? 0 : get_demand(assignment->bounds, row);
    double supply = round((double)demand * assignment->supply_per_unit);
    double weight = get_positive_weight(dataset, row);
    assignment->transport.supplies[row] = (int32_t)supply;
    assignment->lists.cost_scales[row] = supply > 0 ? weight / supply : weight * UNPRICED_SCALE;
  }
  set_load_bounds(assignment);
}

/* Prices only rise, so this keeps their digits. */
static void subtract_min_price(transport *transport) {
  double min_price = INFINITY;
  for (int i = 0; i <= transport->cluster_count; i++)
    min_price = fmin(min_price, transport->prices[i]);
  for (int i = 0; i <= transport->cluster_count; i++) transport->prices[i] -= min_price;
}

/* Lists the cheapest of the centers that need flow. Many rows may prefer the same few, so from the
 * third attempt on, each row draws from a subset that halves each time. */
static centrik_status list_needed_centers(bounded_assignment *assignment, const double *points,
                                          int attempt_index) {
  const transport *transport = &assignment->transport;
  double *prices = NULL;
  int64_t needed_count = 0;
  ALLOCATE(assignment->dataset->arena, prices, assignment->k + 1);
  for (int cluster = 0; cluster < assignment->k; cluster++) {
    bool is_needed = transport_needs_flow(transport, cluster);
    prices[cluster] = is_needed ? transport->prices[cluster] : INFINITY;
    needed_count += is_needed;
  }
  int subset_bits = 0;
  while (subset_bits + 1 < attempt_index && needed_count >> subset_bits > MIN_SUBSET_CENTERS)
    subset_bits++;
  return center_lists_refresh(&assignment->lists, points, prices, subset_bits);
}

/* Returns whether no row has a lower key at an unlisted center. No price has fallen since the last
 * refresh, so its bounds hold. */
static bool is_proven_optimal(const bounded_assignment *assignment) {
  const center_lists *lists = &assignment->lists;
  for (int64_t row = 0; row < assignment->dataset->row_count; row++) {
    const list_entry *list = get_center_list(lists, row);
    for (int i = 0; i < lists->length; i++) {
      if (list[i].flow == 0) continue;
      double key = list[i].cost + assignment->transport.prices[list[i].center];
      if (is_lower_key(lists->unlisted_keys[row], key)) return false;
    }
  }
  return true;
}

static void label_row(void *user, int64_t row) {
  bounded_assignment *assignment = user;
  const list_entry *list = get_center_list(&assignment->lists, row);
  int32_t supply = assignment->transport.supplies[row];
  int best = 0;
  for (int i = 1; i < assignment->lists.length; i++) {
    bool is_better = supply > 0 ? list[i].flow > list[best].flow : list[i].cost < list[best].cost;
    best = is_better ? i : best;
  }
  assignment->labels[row] = list[best].center < assignment->k ? list[best].center : -1;
  assignment->row_costs[row] = list[best].cost * (supply > 0 ? supply : 1 / UNPRICED_SCALE);
  if (!assignment->is_outlier || !assignment->is_outlier[row]) return;
  assignment->labels[row] = -1;
  assignment->row_costs[row] = 0;
}

static void read_flow(bounded_assignment *assignment) {
  const dataset *dataset = assignment->dataset;
  parallel_for((int)clamp_int64(dataset->row_count / MIN_ROWS_PER_THREAD, 1,
                                dataset->execution->job->thread_count),
               dataset->row_count, label_row, assignment);
  assignment->cost = 0;
  for (int64_t row = 0; row < dataset->row_count; row++) {
    if (assignment->transport.supplies[row] <= 1) {
      assignment->cost += assignment->row_costs[row];
      continue;
    }
    const list_entry *list = get_center_list(&assignment->lists, row);
    for (int i = 0; i < assignment->lists.length; i++)
      assignment->cost += list[i].cost * list[i].flow;
  }
}

/* Solves, and extends the lists while they allow no flow within the bounds. Each extension routes
 * more of unit demands. A large demand may need more centers than its list holds, so that case has
 * a limit, and leaves the violation to the rounding. */
static centrik_status find_feasible_flow(bounded_assignment *assignment, const double *points,
                                         bool *was_extended) {
  for (int attempt_index = 0;; attempt_index++) {
    bool is_feasible = false;
    TRY(transport_solve(&assignment->transport, &is_feasible));
    if (is_feasible || (assignment->bounds->demands && attempt_index == MAX_DEMAND_EXTENSIONS))
      return CENTRIK_OK;
    *was_extended = true;
    TRY_SCOPED(assignment->dataset->arena, list_needed_centers(assignment, points, attempt_index));
  }
}

/* The listed costs must be those of `points`. */
static centrik_status generate_columns(bounded_assignment *assignment, const double *points,
                                       assignment_scope scope) {
  center_lists *lists = &assignment->lists;
  transport *transport = &assignment->transport;
  for (int round = 0; round < MIN_ROUND_LIMIT + assignment->k; round++) {
    subtract_min_price(transport);
    if (!are_all_centers_listed(lists) && (scope != WITHIN_LISTS || !lists->is_filled))
      TRY(center_lists_refresh(lists, points, transport->prices, 0));
    bool was_extended = false;
    TRY(find_feasible_flow(assignment, points, &was_extended));
    if (scope != AMONG_ALL_CENTERS || are_all_centers_listed(lists)) break;
    if (!was_extended && is_proven_optimal(assignment)) break;
  }
  read_flow(assignment);
  return CENTRIK_OK;
}

centrik_status assign_within_bounds(bounded_assignment *assignment, const double *points,
                                    assignment_scope scope) {
  TRY(center_lists_measure(&assignment->lists, points));
  return generate_columns(assignment, points, scope);
}

/* Narrows the flow's bounds by the violations of the labels, as far as the total supply allows.
 * Returns whether any changed. */
static bool narrow_load_bounds(bounded_assignment *assignment, const int64_t *loads) {
  const size_bounds *bounds = assignment->bounds;
  transport *transport = &assignment->transport;
  int64_t supply_above_min = 0;
  for (int64_t row = 0; row < assignment->dataset->row_count; row++)
    supply_above_min += transport->supplies[row];
  int64_t supply_below_max = -supply_above_min;
  for (int cluster = 0; cluster < transport->cluster_count; cluster++) {
    supply_above_min -= transport->min_loads[cluster];
    supply_below_max += transport->max_loads[cluster];
  }
  bool has_changed = false;
  for (int cluster = 0; cluster < assignment->k; cluster++) {
    bool is_overloaded = loads[cluster] > bounds->max_load;
    int64_t *slack = is_overloaded ? &supply_below_max : &supply_above_min;
    int64_t violation = get_violation(bounds, loads[cluster]);
    int64_t step = (int64_t)ceil((double)violation * assignment->supply_per_unit);
    step = min_int64(min_int64(step, *slack),
                     transport->max_loads[cluster] - transport->min_loads[cluster]);
    *slack -= step;
    transport->max_loads[cluster] -= is_overloaded ? step : 0;
    transport->min_loads[cluster] += is_overloaded ? 0 : step;
    has_changed |= step > 0;
  }
  return has_changed;
}

static centrik_status narrow_and_assign(bounded_assignment *assignment, const double *points,
                                        int round_count) {
  int64_t *loads = NULL;
  ALLOCATE(assignment->dataset->arena, loads, assignment->k);
  for (int round = 0; round < round_count; round++) {
    memset(loads, 0, (size_t)assignment->k * sizeof *loads);
    add_loads(assignment->bounds, assignment->labels, assignment->dataset->row_count, loads);
    if (!narrow_load_bounds(assignment, loads)) break;
    TRY(generate_columns(assignment, points, WITHIN_LISTS));
  }
  set_load_bounds(assignment);
  return CENTRIK_OK;
}

centrik_status round_assignment(bounded_assignment *assignment, const double *points,
                                int round_count) {
  TRY_SCOPED(assignment->dataset->arena, narrow_and_assign(assignment, points, round_count));
  return CENTRIK_OK;
}
