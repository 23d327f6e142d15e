#include "data/dataset/weights.h"

#include "base/numbers.h"
#include "data/exec/arrays.h"
#include "data/exec/exact_sum.h"
#include "data/input/distributed_matrix.h"
#include "data/input/validation.h"

#include <string.h>

/* Validates weights->given, and sets exponent, min_positive and positive_row_count. */
static centrik_status measure_weights(row_weights *weights, int64_t row_count,
                                      error_state *error_state) {
  double max_weight = 0;
  double min_positive = INFINITY;
  int64_t positive_row_count = 0;
  for (int64_t row = 0; row < row_count; row++) {
    double weight = weights->given[row];
    if (!(weight > 0 && weight <= MAX_INPUT_MAGNITUDE)) {
      TRY(validate_weight(weight, row, error_state));
      continue;
    }
    positive_row_count++;
    if (weight > max_weight) max_weight = weight;
    if (weight < min_positive) min_positive = weight;
  }
  if (max_weight == 0) return FAIL(error_state, CENTRIK_ERROR_DATA, "every weight is zero");
  weights->exponent = -ilogb(fmax(max_weight, 0x1p-1000)) - 1;
  weights->min_positive = ldexp(min_positive, weights->exponent);
  weights->positive_row_count = positive_row_count;
  return CENTRIK_OK;
}

typedef struct weight_upload {
  row_weights *weights;
  centrik_type precision;
  limb_format format;
  int64_t total[MAX_LIMBS];
} weight_upload;

static void upload_block_weights(void *user, const block *block, void *mapped) {
  weight_upload *upload = user;
  row_weights *weights = upload->weights;
  size_t value_size = get_type_size(upload->precision);
  double factor = ldexp(1, weights->exponent);
  for (int64_t done = 0; done < block->row_count; done += CONVERSION_CHUNK_VALUES) {
    int64_t count = min_int64(CONVERSION_CHUNK_VALUES, block->row_count - done);
    double scaled[CONVERSION_CHUNK_VALUES];
    float floats[CONVERSION_CHUNK_VALUES];
    for (int64_t i = 0; i < count; i++) {
      scaled[i] = weights->given[block->first_row + done + i] * factor;
      limbs_add(upload->format, scaled[i], upload->total, 1);
    }
    memcpy((char *)mapped + done * value_size,
           round_and_measure(upload->precision, 0, scaled, count, floats, &weights->range),
           count * value_size);
  }
}

centrik_status row_weights_create(const dataset *dataset, const double *given,
                                  row_weights *weights) {
  communicator *communicator = dataset->execution->communicator;
  *weights = (row_weights){.given = given,
                           .range = {.max_magnitude = 1, .quantum = 1},
                           .total = (double)dataset->row_count,
                           .min_positive = 1,
                           .positive_row_count = dataset->row_count};
  if (!given) return CENTRIK_OK;
  TRY(measure_weights(weights, dataset->row_count, dataset->arena->error_state));
  weight_upload upload = {weights, dataset->store->transform.precision,
                          .format = select_limb_format(1, 0, CENTRIK_FLOAT64)};
  TRY(row_reals_create(dataset, 1, &weights->values));
  TRY(row_array_visit(weights->values, ACCESS_WRITE, upload_block_weights, &upload));
  TRY(comm_allreduce_sum(communicator, upload.total, MAX_LIMBS));
  TRY(allreduce_value_range(communicator, dataset->arena, &weights->range));
  weights->total = limbs_to_double(upload.format, upload.total, 1);
  return CENTRIK_OK;
}
