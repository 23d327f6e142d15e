#include "ops/probes/probe_dataset.h"

#include "base/numbers.h"
#include "base/random.h"
#include "data/dataset/create.h"

enum { BOX_COUNT = 64 };

centrik_status generate_probe_rows(arena *arena, int64_t row_count, int64_t column_count,
                                   centrik_matrix *rows) {
  float *values = NULL;
  ALLOCATE(arena, values, max_int64(row_count * column_count, 1));
  random_stream noise = random_branch(0, 0);
  for (int64_t i = 0; i < row_count * column_count; i++) {
    uint64_t origin_bits = generate_random_bits(1, (uint64_t)(i % (BOX_COUNT * column_count)));
    values[i] = (float)(bits_to_uniform(origin_bits) + random_uniform(&noise));
  }
  *rows = (centrik_matrix){CENTRIK_FLOAT32, row_count, column_count, .values = values};
  return CENTRIK_OK;
}

centrik_status load_with_centers(job *job, device **device, optimization_policy optimizations,
                                 const centrik_matrix *rows, int k, dataset **loaded) {
  centrik_matrix centers = *rows;
  centers.rows = k;
  dataset_request request = {.matrix = rows,
                             .centers = k > 0 ? &centers : NULL,
                             .devices = device,
                             .device_count = 1,
                             .optimizations = optimizations};
  return dataset_create(job, &request, loaded);
}
