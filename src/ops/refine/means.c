#include "ops/refine/means.h"

#include "base/numbers.h"
#include "base/vectorize.h"
#include "data/metric/input_metric.h"
#include "ops/refine/local_rows.h"

#include <string.h>

/* Adding this to a value below 2^51 leaves its nearest integer in the low bits. */
#define INTEGER_ROUNDER 0x1.8p52

enum {
  MIN_ACCURATE_BITS = 44,      /* of a sum; with fewer, the units are measured */
  MAX_REPLICA_BYTES = 1 << 28, /* of all threads' sums */
  REPLICA_PADDING = 16         /* keeps threads a cache line apart */
};

typedef union number {
  double value;
  uint64_t bits;
} number;

/* Each cluster has `width` fixed-point sums: its weighted columns, then its weight. A sum is a high
 * and a low integer, so the order of its terms does not matter. */
typedef struct cluster_sums {
  const dataset *dataset;
  transform unrounded;
  int32_t *labels; /* of the local rows */
  int k;
  int64_t width;
  int integer_bits;      /* of one term's high or low integer */
  double *inverse_units; /* of the high integers: [cluster][width] */
  int replica_count;
  int64_t replica_stride;
  /* For each thread: [cluster][high or low][width], then the count of inexact rows. */
  uint64_t *replicas;
} cluster_sums;

bool should_refine_means(const dataset *dataset) {
  const row_store *store = dataset->store;
  const transform *transform = &store->transform;
  return !store->is_subset && !store->sparse_rows &&
         (!storage_fits_precision(transform->storage_type, transform->precision) ||
          store->range.quantum < transform->grid);
}

static void copy_block_labels(void *user, const block *block, void *values) {
  const cluster_sums *sums = user;
  int32_t *labels = sums->labels + block->first_row - sums->dataset->store->local.first_row;
  /* The result reports a label that a faulty device left out of range. */
  for (int i = 0; i < block->row_count; i++)
    labels[i] = (int32_t)clamp_int64(((const int32_t *)values)[i], 0, sums->k - 1);
}

static int64_t get_integer_count(const cluster_sums *sums) {
  return 2 * sums->width * sums->k;
}

static int64_t get_label(const cluster_sums *sums, const input_row *row) {
  return sums->labels[row->index - sums->dataset->store->local.first_row];
}

/* Adds `term`, in units of *high. Returns nonzero if it has bits below the unit of *low. */
static inline uint64_t add_term(double term, double radix, uint64_t *high, uint64_t *low) {
  const number rounder = {INTEGER_ROUNDER};
  number high_part = {term + INTEGER_ROUNDER};
  double rest = (term - (high_part.value - INTEGER_ROUNDER)) * radix;
  number low_part = {rest + INTEGER_ROUNDER};
  *high += high_part.bits - rounder.bits;
  *low += low_part.bits - rounder.bits;
  return (number){rest - (low_part.value - INTEGER_ROUNDER)}.bits << 1;
}

VECTORIZED static bool add_point(const double *restrict point, int64_t column_count, double weight,
                                 const double *restrict inverse_units, double radix,
                                 uint64_t *restrict high, uint64_t *restrict low) {
  uint64_t lost_bits = add_term(weight * inverse_units[column_count], radix, high + column_count,
                                low + column_count);
  for (int64_t j = 0; j < column_count; j++)
    lost_bits |= add_term(point[j] * weight * inverse_units[j], radix, high + j, low + j);
  return lost_bits != 0;
}

static void add_row(void *user, const input_row *row) {
  const cluster_sums *sums = user;
  uint64_t *replica = sums->replicas + row->thread_index * sums->replica_stride;
  int64_t offset = get_label(sums, row) * sums->width;
  replica[get_integer_count(sums)] +=
      add_point(get_input_point(&sums->unrounded, row->values, row->scratch), sums->width - 1,
                dataset_get_weight(sums->dataset, row->index), sums->inverse_units + offset,
                (double)(INT64_C(1) << sums->integer_bits), replica + 2 * offset,
                replica + 2 * offset + sums->width);
}

/* Keeps the bits of the largest magnitude of each sum's terms, at [cluster][width]. */
static void measure_row(void *user, const input_row *row) {
  const cluster_sums *sums = user;
  const double *point = get_input_point(&sums->unrounded, row->values, row->scratch);
  uint64_t *max_bits = sums->replicas + row->thread_index * sums->replica_stride +
                       get_label(sums, row) * sums->width;
  double weight = dataset_get_weight(sums->dataset, row->index);
  for (int64_t j = 0; j < sums->width; j++) {
    number term = {j < sums->width - 1 ? fabs(point[j] * weight) : weight};
    if (term.bits > max_bits[j]) max_bits[j] = term.bits;
  }
}

static centrik_status fill_replicas(cluster_sums *sums, void (*visit)(void *, const input_row *)) {
  memset(sums->replicas, 0, (size_t)(sums->replica_count * sums->replica_stride) * sizeof(int64_t));
  return visit_local_rows(sums->dataset, (row_visitor){visit, sums, sums->replica_count});
}

/* Collective. Leaves the totals in the first replica. */
static centrik_status sum_rows(cluster_sums *sums) {
  int64_t count = get_integer_count(sums) + 1;
  TRY(fill_replicas(sums, add_row));
  for (int replica = 1; replica < sums->replica_count; replica++) {
    for (int64_t i = 0; i < count; i++)
      sums->replicas[i] += sums->replicas[replica * sums->replica_stride + i];
  }
  return comm_allreduce_sum(sums->dataset->execution->communicator, (int64_t *)sums->replicas,
                            count);
}

static double select_inverse_unit(const cluster_sums *sums, double max_magnitude) {
  return ldexp(1, sums->integer_bits - 1 - ilogb(fmax(max_magnitude, 0x1p-950)));
}

/* Gives all clusters the units that the range of the transformed rows allows. */
static void select_units_from_range(cluster_sums *sums) {
  const row_store *store = sums->dataset->store;
  const transform *transform = &store->transform;
  double max_offset = ldexp(store->range.max_magnitude, -transform->exponent);
  for (int64_t j = 0; j < sums->width; j++) {
    bool is_coordinate = transform->interpretation == ROWS_AS_COORDINATES && j < sums->width - 1;
    double bound = is_coordinate ? fabs(transform->shift[j]) + max_offset / transform->scale[j] : 1;
    double inverse_unit = select_inverse_unit(sums, 2 * bound);
    for (int64_t i = 0; i < sums->k; i++) sums->inverse_units[i * sums->width + j] = inverse_unit;
  }
}

/* Collective. Gives each sum the unit that its own largest term allows. */
static centrik_status select_units_from_terms(cluster_sums *sums) {
  communicator *communicator = sums->dataset->execution->communicator;
  int64_t count = sums->k * sums->width;
  TRY(fill_replicas(sums, measure_row));
  for (int replica = 1; replica < sums->replica_count; replica++) {
    const uint64_t *max_bits = sums->replicas + replica * sums->replica_stride;
    for (int64_t i = 0; i < count; i++)
      sums->replicas[i] = max_bits[i] > sums->replicas[i] ? max_bits[i] : sums->replicas[i];
  }
  void *by_rank = sums->replicas;
  if (communicator) {
    TRY(comm_allgather(communicator, sums->dataset->arena, sums->replicas,
                       (size_t)count * sizeof(uint64_t), &by_rank));
  }
  for (int64_t i = 0; i < count; i++) {
    double max_magnitude = 0;
    for (int rank = 0; rank < (communicator ? communicator->transport.size : 1); rank++) {
      number magnitude = {.bits = ((const uint64_t *)by_rank)[rank * count + i]};
      max_magnitude = fmax(max_magnitude, magnitude.value);
    }
    sums->inverse_units[i] = select_inverse_unit(sums, max_magnitude);
  }
  return CENTRIK_OK;
}

/* Returns a total in units of its high integer. */
static double get_unit_count(const cluster_sums *sums, int64_t cluster, int64_t column) {
  const int64_t *high = (const int64_t *)sums->replicas + 2 * cluster * sums->width + column;
  int64_t radix = INT64_C(1) << sums->integer_bits;
  int64_t carry = high[sums->width] / radix;
  return (double)(*high + carry) + (double)(high[sums->width] % radix) / (double)radix;
}

static double get_total(const cluster_sums *sums, int64_t cluster, int64_t column) {
  return get_unit_count(sums, cluster, column) /
         sums->inverse_units[cluster * sums->width + column];
}

/* Each inexact row is off by less than the unit of a low integer. */
static bool are_totals_accurate(const cluster_sums *sums) {
  double inexact_row_count = (double)sums->replicas[get_integer_count(sums)];
  double min_count = ldexp(inexact_row_count, MIN_ACCURATE_BITS - sums->integer_bits);
  for (int64_t i = 0; i < sums->k * sums->width; i++) {
    if (fabs(get_unit_count(sums, i / sums->width, i % sums->width)) < min_count) return false;
  }
  return true;
}

/* `center` is `point` in input units. `mean` is scratch for two rows. */
static void refine_center(const cluster_sums *sums, int cluster, const double *point,
                          double *center, double *mean) {
  const row_store *store = sums->dataset->store;
  const transform *transform = &store->transform;
  int64_t column_count = sums->width - 1;
  double *mean_point = mean + column_count;
  for (int64_t j = 0; j < column_count; j++)
    mean[j] = get_total(sums, cluster, j) / get_total(sums, cluster, column_count);
  if (transform->interpretation == ROWS_AS_UNIT_VECTORS)
    round_to_input_type(&sums->unrounded, mean, 1);
  transform_invert(&sums->unrounded, mean, 1);
  memcpy(mean_point, mean, (size_t)column_count * sizeof *mean);
  transform_points(transform, mean_point, 1);
  double tolerance = transform->grid;
  if (transform->precision == CENTRIK_FLOAT32) tolerance += store->range.max_magnitude * 0x1p-20;
  for (int64_t j = 0; j < column_count; j++) {
    if (!(fabs(mean_point[j] - point[j]) <= tolerance)) return;
  }
  /* The mean of equal values may be off by the rounding of its sum, and the center is not. */
  for (int64_t j = 0; j < transform->column_count; j++) {
    if (fabs(mean[j] - center[j]) > fabs(center[j]) * 0x1p-51) center[j] = mean[j];
  }
}

static centrik_status compute_means(row_array *labels, const double *points, int k,
                                    double *centers) {
  const dataset *dataset = labels->dataset;
  int64_t column_count = dataset->column_count;
  cluster_sums sums = {dataset, get_unrounded_transform(dataset), .k = k, .width = column_count + 1,
                       .integer_bits = (int)min_int64(61 - ilogb((double)dataset->row_count), 50)};
  sums.replica_stride = get_integer_count(&sums) + REPLICA_PADDING;
  sums.replica_count =
      (int)clamp_int64(MAX_REPLICA_BYTES / (sums.replica_stride * (int64_t)sizeof(int64_t)), 1,
                       dataset->execution->job->thread_count);
  double *mean = NULL;
  ALLOCATE(dataset->arena, mean, 2 * column_count);
  ALLOCATE(dataset->arena, sums.labels, dataset->store->local.matrix->rows);
  ALLOCATE(dataset->arena, sums.inverse_units, k * sums.width);
  ALLOCATE(dataset->arena, sums.replicas, sums.replica_count * sums.replica_stride);
  TRY(row_array_visit(labels, ACCESS_READ, copy_block_labels, &sums));
  select_units_from_range(&sums);
  TRY(sum_rows(&sums));
  if (!are_totals_accurate(&sums)) {
    TRY(select_units_from_terms(&sums));
    TRY(sum_rows(&sums));
  }
  memcpy(centers, points, (size_t)(k * column_count) * sizeof *centers);
  transform_invert(&dataset->store->transform, centers, k);
  for (int i = 0; i < k; i++)
    refine_center(&sums, i, points + i * column_count,
                  centers + i * dataset->store->shape.center_width, mean);
  return CENTRIK_OK;
}

centrik_status refine_means(row_array *labels, const double *points, int k, double *centers) {
  TRY_SCOPED(labels->dataset->arena, compute_means(labels, points, k, centers));
  return CENTRIK_OK;
}
