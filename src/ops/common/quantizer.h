/* Rows and centers as 16-bit integers, for cl/distance/quantized_prefilter.cl.
 *
 * The grid fills a ball that holds nearly all of a sample of the rows, so an outlier does not make
 * it coarser. Each rank has a grid of its own, and no function here is collective. */
#ifndef CENTRIK_OPS_COMMON_QUANTIZER_H
#define CENTRIK_OPS_COMMON_QUANTIZER_H

#include "data/exec/pass.h"
#include "ops/common/point_set.h"

typedef struct quantizer {
  const dataset *dataset;
  double scale; /* quantization steps per unit of the transformed values */
  replicated_array *origin;
  const double *host_origin; /* the same values */
  row_array *rows;
  pass row_producer;
  replicated_array *centers;
  replicated_array *center_scale; /* a quantized_scale_t */
  replicated_array *scaled_shifts;
  const char *defines; /* for every kernel that includes the prefilter */
} quantizer;

/* QUANTIZED_PARAMETERS of cl/distance/quantized_prefilter.cl. */
#define QUANTIZED_ARGUMENTS(quantizer)                                                             \
  ROWS_ARGUMENT("quantized_rows", (quantizer)->rows),                                              \
      REPLICATED_ARGUMENT("quantized_centers", (quantizer)->centers),                              \
      REPLICATED_ARGUMENT("quantized_scale", (quantizer)->center_scale)

/* Returns the build option of cl/distance/pair_products.cl. */
const char *get_pair_product_defines(void);

/* Returns whether the data set's local shards can run the prefilter. */
bool supports_quantization(const dataset *dataset);

/* Returns whether they also have memory for the quantized rows, and extra_row_bytes more for each
 * row. */
bool can_quantize(const dataset *dataset, size_t extra_row_bytes);

/* Creates a quantizer for up to `capacity` centers, owned by the data set's arena. Sets *created to
 * NULL if the rows are too close together for a grid, or if they are streamed and `capacity` is too
 * small to amortize quantizing them in every pass. */
centrik_status quantizer_create(const dataset *dataset, int capacity, quantizer **created);

/* Like quantizer_create, for a kernel that quantizes rows itself: it does not allow quantize_rows.
 */
centrik_status quantizer_create_without_rows(const dataset *dataset, int capacity,
                                             quantizer **created);

/* Writes the points of `count` evenly spaced rows of this rank, which must have a row, to `points`.
 */
centrik_status read_spaced_points(const dataset *dataset, int64_t count, double *points);

/* Queues the quantization of each block's rows in `order`, or in their own order if that is NULL.
 * `order` must stay unchanged until the next call. */
centrik_status quantize_rows(quantizer *quantizer, const row_array *order);

/* Queues the quantization of the first `count` of `centers`. Unless `shifts` is NULL, scaled_shifts
 * gets its values in quantization steps. */
centrik_status quantize_centers(quantizer *quantizer, const replicated_array *centers, int count,
                                const replicated_array *shifts);

/* Queues cl/kernels/common/mark_candidates_quantized.cl, which writes `masks`. The quantized rows
 * must be in their own order, and the quantizer's capacity a multiple of MAX_LANES. */
centrik_status quantizer_mark_candidates(quantizer *quantizer, const point_set *candidates,
                                         bool shares_bits, const row_array *distances,
                                         row_array *masks);

#endif
