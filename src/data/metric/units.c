#include "data/metric/units.h"

#include "data/metric/host_distance.h"

/* `value` is proportional to the rows' scale to the `power`, and to 2^weight_exponent. */
static double undo_scaling(const dataset *dataset, double value, int power, int weight_exponent) {
  const metric *metric = dataset->metric;
  if (metric->operator_id == OPERATOR_HAMMING) value /= (double)dataset->column_count;
  int exponent = power * dataset->store->transform.exponent + weight_exponent;
  return (exponent ? ldexp(value, -exponent) : value) * metric->unit;
}

double reduced_to_input_units(const dataset *dataset, double reduced) {
  const metric *metric = dataset->metric;
  if (metric->distance_mapping == DISTANCE_ROOT) reduced = sqrt(reduced);
  if (metric->distance_mapping == DISTANCE_ARC && reduced < INFINITY)
    reduced = compute_arc(CENTRIK_FLOAT64, reduced);
  double distance = undo_scaling(dataset, reduced, metric->scale_exponent, 0);
  return dataset->store->no_path_cost > 0 && distance >= dataset->store->no_path_cost ? INFINITY
                                                                                      : distance;
}

void distances_to_input_units(const dataset *dataset, double *distances, int64_t count) {
  for (int64_t i = 0; i < count; i++) distances[i] = reduced_to_input_units(dataset, distances[i]);
}

/* A binary search on bit patterns, which non-negative doubles are ordered by. */
double radius_to_reduced(const dataset *dataset, double radius) {
  typedef union double_bits {
    double value;
    int64_t bits;
  } double_bits;
  double_bits low = {0};
  double_bits high = {get_max_reduced_distance(dataset)};
  if (reduced_to_input_units(dataset, high.value) <= radius) low = high;
  while (high.bits - low.bits > 1) {
    double_bits middle = {.bits = low.bits + (high.bits - low.bits) / 2};
    *(reduced_to_input_units(dataset, middle.value) <= radius ? &low : &high) = middle;
  }
  if (dataset->store->transform.precision == CENTRIK_FLOAT64) return low.value;
  float single = (float)low.value;
  return single > low.value ? nextafterf(single, 0) : single;
}

double sse_to_input_units(const dataset *dataset, double total) {
  /* A squared chord of the unit sphere scales with the square of the radius. */
  if (dataset->metric->distance_mapping == DISTANCE_ARC) total *= dataset->metric->unit;
  return undo_scaling(dataset, total, 2, dataset->weights.exponent);
}

double total_to_input_units(const dataset *dataset, double total) {
  return undo_scaling(dataset, total, dataset->metric->scale_exponent, dataset->weights.exponent);
}
