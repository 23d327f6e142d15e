#include "cluster/bounds/size_bounds.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INFEASIBLE "the size bounds are proven infeasible: "
#define MAX_TOTAL_UNITS 0x1p52

enum { MAX_DECIMALS = 9 };

static bool are_integer_multiples(const double *demands, int64_t count, double units_per_size) {
  for (int64_t i = 0; i < count; i++) {
    if (round(demands[i] * units_per_size) / units_per_size != demands[i]) return false;
  }
  return true;
}

/* Prefers a power of ten, so that 0.1 and 0.2 fit a capacity of 0.3. */
static double select_units_per_size(const double *demands, int64_t count, double total) {
  double units = 1;
  for (int decimals = 0; decimals <= MAX_DECIMALS && total * units <= MAX_TOTAL_UNITS; decimals++) {
    if (are_integer_multiples(demands, count, units)) return units;
    units *= 10;
  }
  return ldexp(1, (int)min_int64(51 - ilogb(total), 1000));
}

static centrik_status convert_demands(size_bounds *bounds, arena *arena, const double *demands,
                                      int64_t row_count) {
  double total = 0;
  for (int64_t row = 0; row < row_count; row++) {
    total += demands[row];
    if (demands[row] >= 0 && isfinite(total)) continue;
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                "demands must be >= 0 with a finite sum, got %g at row %" PRId64, demands[row],
                row);
  }
  ALLOCATE(arena, bounds->demands, row_count);
  bounds->units_per_size = select_units_per_size(demands, row_count, total);
  bounds->total_demand = bounds->max_demand = 0;
  for (int64_t row = 0; row < row_count; row++) {
    bounds->demands[row] = llround(demands[row] * bounds->units_per_size);
    bounds->total_demand += bounds->demands[row];
    bounds->max_demand = max_int64(bounds->max_demand, bounds->demands[row]);
  }
  return CENTRIK_OK;
}

/* Returns the largest load whose size is at most `size`, or the total demand if that is less. */
static int64_t floor_to_load(const size_bounds *bounds, double size) {
  int64_t load = llround(fmin(size * bounds->units_per_size, (double)bounds->total_demand));
  return load - (load_to_size(bounds, load) > size);
}

static int compare_descending(const void *first, const void *second) {
  int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
  return (a < b) - (a > b);
}

/* `demands` are those of the rows that must be served, descending. No cluster holds more than t
 * rows above max_load / (t + 1). */
static centrik_status check_packing(const size_bounds *bounds, const centrik_options *options,
                                    const int64_t *demands, int64_t count,
                                    error_state *error_state) {
  for (int64_t t = 0; t * options->k < count; t++) {
    int64_t demand = demands[t * options->k];
    if (demand <= bounds->max_load / (t + 1)) continue;
    if (t == 0) {
      return FAIL(error_state, CENTRIK_ERROR_DATA,
                  INFEASIBLE "a row has a demand of %.15g, and max_size is %.15g",
                  load_to_size(bounds, demand), options->max_size);
    }
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                INFEASIBLE "%" PRId64 " rows have a demand of %.15g or more, and each of %" PRId64
                           " clusters with max_size %.15g holds at most %" PRId64 " of them",
                t * options->k + 1, load_to_size(bounds, demand), options->k, options->max_size, t);
  }
  return CENTRIK_OK;
}

/* The served demand is between min_total and max_total, depending on which rows are outliers. */
static centrik_status check_totals(const size_bounds *bounds, const centrik_options *options,
                                   int64_t min_total, int64_t max_total, error_state *error_state) {
  const char *noun = bounds->demands ? "the total demand" : "the row count";
  const char *suffix = bounds->outlier_count ? " without the outliers" : "";
  bool is_too_large = ceil_divide(min_total, options->k) > bounds->max_load;
  if (!is_too_large && max_total / options->k >= bounds->min_load) return CENTRIK_OK;
  double size = is_too_large ? options->max_size : options->min_size;
  int64_t load = is_too_large ? bounds->max_load : bounds->min_load;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              INFEASIBLE "%" PRId64 " clusters with %s %.15g %s %.15g, and %s%s is %.15g",
              options->k, is_too_large ? "max_size" : "min_size", size,
              is_too_large ? "hold at most" : "need at least",
              (double)options->k * fmax(load_to_size(bounds, load), is_too_large ? 0 : size), noun,
              suffix, load_to_size(bounds, is_too_large ? min_total : max_total));
}

/* A row is not split, so at most min_load of its demand helps a cluster to its minimum. */
static centrik_status check_covering(const size_bounds *bounds, const centrik_options *options,
                                     int64_t row_count, error_state *error_state) {
  int64_t total = 0;
  for (int64_t row = 0; row < row_count; row++)
    total += min_int64(bounds->demands[row], bounds->min_load);
  if (total / options->k >= bounds->min_load) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              INFEASIBLE "%" PRId64
                         " clusters have min_size %.15g, and the demands, each counted up "
                         "to that size, sum to %.15g",
              options->k, options->min_size, load_to_size(bounds, total));
}

static centrik_status check_demands(const size_bounds *bounds, arena *arena,
                                    const centrik_options *options, int64_t row_count) {
  int64_t *sorted = NULL;
  ALLOCATE(arena, sorted, row_count);
  memcpy(sorted, bounds->demands, (size_t)row_count * sizeof *sorted);
  qsort(sorted, (size_t)row_count, sizeof *sorted, compare_descending);
  int64_t min_total = bounds->total_demand;
  int64_t max_total = bounds->total_demand;
  for (int64_t i = 0; i < bounds->outlier_count; i++) {
    min_total -= sorted[i];
    max_total -= sorted[row_count - 1 - i];
  }
  TRY(check_totals(bounds, options, min_total, max_total, arena->error_state));
  TRY(check_covering(bounds, options, row_count, arena->error_state));
  return check_packing(bounds, options, sorted + bounds->outlier_count,
                       row_count - bounds->outlier_count, arena->error_state);
}

centrik_status size_bounds_init(size_bounds *bounds, arena *arena, const centrik_options *options,
                                int64_t row_count) {
  *bounds = (size_bounds){.total_demand = row_count,
                          .max_demand = 1,
                          .units_per_size = 1,
                          .outlier_count = (int64_t)options->outlier_count};
  if (options->demands) TRY(convert_demands(bounds, arena, options->demands, row_count));
  bounds->max_load = floor_to_load(bounds, options->max_size > 0 ? options->max_size : INFINITY);
  bounds->min_load = floor_to_load(bounds, options->min_size);
  bounds->min_load += load_to_size(bounds, bounds->min_load) < options->min_size;
  if (!has_size_bounds(options)) return CENTRIK_OK;
  if (bounds->demands) {
    TRY_SCOPED(arena, check_demands(bounds, arena, options, row_count));
    return CENTRIK_OK;
  }
  int64_t served_count = row_count - bounds->outlier_count;
  TRY(check_totals(bounds, options, served_count, served_count, arena->error_state));
  if (options->balanced) {
    bounds->min_load = served_count / options->k;
    bounds->max_load = ceil_divide(served_count, options->k);
  }
  return CENTRIK_OK;
}

void add_loads(const size_bounds *bounds, const int32_t *labels, int64_t row_count,
               int64_t *loads) {
  for (int64_t row = 0; row < row_count; row++) {
    if (labels[row] >= 0) loads[labels[row]] += get_demand(bounds, row);
  }
}
