#include "data/exec/arrays.h"

#include "base/numbers.h"
#include "data/exec/spill.h"
#include "data/input/matrix.h"

#include <string.h>

/* The buffer that a streamed shard shares is sized for its first block, which is the largest. */
centrik_status row_groups_create_derived(const dataset *dataset, int group_rows,
                                         size_t bytes_per_group, const struct pass *producer,
                                         row_array **created) {
  row_array *array = NULL;
  ALLOCATE(dataset->arena, array, 1);
  ALLOCATE(dataset->arena, array->blocks, dataset->block_count);
  array->dataset = dataset;
  array->producer = producer;
  spill *spill = NULL;
  FOR_EACH_LOCAL_BLOCK(dataset, i) {
    const block *block = &dataset->blocks[i];
    const shard *shard = &dataset->execution->shards[block->shard_index];
    size_t bytes = bytes_per_group * (size_t)ceil_divide(block->row_count, group_rows);
    if (!producer || !shard_is_streamed(shard)) {
      TRY(block_buffer_create(dataset, block->shard_index, bytes, &spill, &array->blocks[i]));
    } else if (i > 0 && block[-1].shard_index == block->shard_index) {
      array->blocks[i] = array->blocks[i - 1];
    } else {
      TRY(buffer_create(shard->device, dataset->arena, bytes, &array->blocks[i]));
    }
  }
  *created = array;
  return CENTRIK_OK;
}

centrik_status row_groups_create(const dataset *dataset, int group_rows, size_t bytes_per_group,
                                 row_array **created) {
  return row_groups_create_derived(dataset, group_rows, bytes_per_group, NULL, created);
}

centrik_status row_array_create(const dataset *dataset, size_t bytes_per_row, row_array **created) {
  return row_groups_create(dataset, 1, bytes_per_row, created);
}

centrik_status row_reals_create(const dataset *dataset, int reals_per_row, row_array **created) {
  return row_array_create(
      dataset, (size_t)reals_per_row * get_type_size(dataset->store->transform.precision), created);
}

static centrik_status fill_blocks(row_array *array, const void *pattern, size_t size) {
  FOR_EACH_LOCAL_BLOCK(array->dataset, i) TRY(buffer_fill(array->blocks[i], pattern, size));
  return CENTRIK_OK;
}

centrik_status row_ints_fill(row_array *array, int32_t value) {
  return fill_blocks(array, &value, sizeof value);
}

centrik_status row_reals_fill(row_array *array, double value) {
  float single = (float)value;
  if (array->dataset->store->transform.precision == CENTRIK_FLOAT32)
    return fill_blocks(array, &single, sizeof single);
  return fill_blocks(array, &value, sizeof value);
}

centrik_status row_array_visit(row_array *array, buffer_access access,
                               void (*visit)(void *, const block *, void *), void *user) {
  FOR_EACH_LOCAL_BLOCK(array->dataset, i) {
    void *values = NULL;
    TRY(buffer_map(array->blocks[i], access, &values));
    visit(user, &array->dataset->blocks[i], values);
    TRY(buffer_unmap(array->blocks[i], values));
  }
  return CENTRIK_OK;
}

static void copy_block_ints(void *user, const block *block, void *destination) {
  const int32_t *values = user;
  memcpy(destination, values + block->first_row, (size_t)block->row_count * sizeof *values);
}

centrik_status row_ints_upload(const dataset *dataset, const int32_t *values, row_array **created) {
  TRY(row_array_create(dataset, sizeof *values, created));
  return row_array_visit(*created, ACCESS_WRITE, copy_block_ints, (void *)values);
}

typedef struct host_reals {
  const double *values;
  centrik_type precision; /* of the destination */
} host_reals;

static void copy_block_reals(void *user, const block *block, void *destination) {
  const host_reals *reals = user;
  narrow_values(reals->precision, reals->values + block->first_row, block->row_count, destination);
}

centrik_status row_reals_upload(const dataset *dataset, const double *values, row_array **created) {
  TRY(row_reals_create(dataset, 1, created));
  return row_array_visit(*created, ACCESS_WRITE, copy_block_reals,
                         &(host_reals){values, dataset->store->transform.precision});
}

centrik_status row_ints_read(row_array *array, int32_t *values) {
  FOR_EACH_LOCAL_BLOCK(array->dataset, i) {
    const block *block = &array->dataset->blocks[i];
    TRY(buffer_read(array->blocks[i], values + block->first_row,
                    (size_t)block->row_count * sizeof *values));
  }
  return dataset_allgather_rows(array->dataset, values, sizeof *values);
}

centrik_status row_reals_read(row_array *array, double *values) {
  const dataset *dataset = array->dataset;
  centrik_type precision = dataset->store->transform.precision;
  FOR_EACH_LOCAL_BLOCK(dataset, i) {
    const block *block = &dataset->blocks[i];
    TRY(buffer_read(array->blocks[i], values + block->first_row,
                    (size_t)block->row_count * get_type_size(precision)));
    widen_in_place(precision, CENTRIK_FLOAT64, values + block->first_row, block->row_count);
  }
  return dataset_allgather_rows(dataset, values, sizeof *values);
}

centrik_status row_reals_read_one(const row_array *array, int block_index, int index_in_block,
                                  double *value) {
  centrik_type precision = array->dataset->store->transform.precision;
  size_t size = get_type_size(precision);
  TRY(buffer_read_range(array->blocks[block_index], (size_t)index_in_block * size, value, size));
  widen_in_place(precision, CENTRIK_FLOAT64, value, 1);
  return CENTRIK_OK;
}
