#include "data/store/matrix_upload.h"

#include "base/numbers.h"
#include "device/memory/staging.h"

enum { READ_CHUNK_BYTES = 32 << 20 };

/* Kernels use one slot while the next streamed block is read into the other. */
typedef struct double_buffer {
  char *slots[2];
  bool is_in_use[2];
} double_buffer;

/* What is needed to read one block's rows. */
typedef struct block_source {
  const row_store *store;
  job *job;
  int64_t first_row; /* in store->local.matrix */
  int row_count;
  bool is_compact; /* the rows keep the matrix's type, and are neither transformed nor measured */
  double_buffer *double_buffer; /* for a streamed block */
} block_source;

static int64_t get_row_bytes(const transform *transform) {
  return get_transformed_width(transform) * (int64_t)get_type_size(transform->precision);
}

/* Returns whether the matrix is behind a callback whose rows need no conversion. */
static bool is_identity_callback(const block_source *source) {
  const row_store *store = source->store;
  const centrik_matrix *matrix = store->local.matrix;
  centrik_matrix as_if_in_memory = {matrix->type, matrix->rows, matrix->columns, .values = matrix};
  return !matrix->values &&
         (source->is_compact || is_zero_copy(&as_if_in_memory, &store->transform));
}

/* Reads large chunks from an identity callback: directly into to.memory, or through a host buffer
 * into to.staging. */
static centrik_status read_unconverted_rows(const block_source *source, destination to,
                                            value_range *range) {
  const centrik_matrix *matrix = source->store->local.matrix;
  const transform *transform = &source->store->transform;
  arena *arena = &source->job->arena;
  int64_t row_bytes = get_row_bytes(transform);
  int64_t chunk_rows = min_int64(ceil_divide(READ_CHUNK_BYTES, row_bytes), source->row_count);
  char *host_buffer = NULL;
  if (to.staging) ALLOCATE(arena, host_buffer, chunk_rows * row_bytes);
  for (int64_t done = 0; done < source->row_count; done += chunk_rows) {
    char *values = host_buffer ? host_buffer : to.memory + done * row_bytes;
    centrik_matrix chunk = {matrix->type, min_int64(chunk_rows, source->row_count - done),
                            matrix->columns, .values = values};
    TRY(matrix_invoke_reader(matrix, source->first_row + done, chunk.rows, values,
                             arena->error_state));
    destination staged = {.staging = to.staging, .byte_offset = (size_t)(done * row_bytes)};
    if (range) TRY(convert_rows(source->job, &chunk, transform, 0, chunk.rows, staged, range));
  }
  return CENTRIK_OK;
}

/* Writes the block's transformed rows to `to`. `range` may be NULL unless to.staging is set. */
static centrik_status read_rows(const block_source *source, destination to, value_range *range) {
  const row_store *store = source->store;
  if (source->is_compact) {
    return matrix_read_in_chunks(source->job, store->local.matrix, source->first_row,
                                 source->row_count, store->local.matrix->type, to.memory);
  }
  if (!is_identity_callback(source)) {
    return convert_rows(source->job, store->local.matrix, &store->transform, source->first_row,
                        source->row_count, to, range ? range : &EMPTY_RANGE);
  }
  TRY_SCOPED(&source->job->arena, read_unconverted_rows(source, to, range));
  return CENTRIK_OK;
}

/* Maps the block's rows by matrix->lender. Returns NULL if they cannot be used without a copy. */
static const void *map_rows(const block_source *source) {
  const centrik_matrix *matrix = source->store->local.matrix;
  if (!is_identity_callback(source) || !matrix->lender) return NULL;
  const void *rows = matrix->lender->lend(matrix->user, source->first_row, source->row_count);
  if ((uintptr_t)rows % get_type_size(matrix->type) == 0) return rows;
  matrix->lender->take_back(matrix->user, rows, source->row_count);
  return NULL;
}

/* Sets *host to the transformed rows of a streamed block, until release_rows. `range` may be NULL.
 */
static centrik_status acquire_rows(const block_source *source, value_range *range, void **host) {
  const centrik_matrix *matrix = source->store->local.matrix;
  *host = (void *)map_rows(source);
  if (*host) {
    centrik_matrix mapped = {matrix->type, source->row_count, matrix->columns, .values = *host};
    if (!range || source->is_compact) return CENTRIK_OK;
    return convert_rows(source->job, &mapped, &source->store->transform, 0, mapped.rows,
                        NO_DESTINATION, range);
  }
  int slot = source->double_buffer->is_in_use[0];
  *host = source->double_buffer->slots[slot];
  TRY(read_rows(source, (destination){.memory = *host}, range));
  source->double_buffer->is_in_use[slot] = true;
  return CENTRIK_OK;
}

static void release_rows(const block_source *source, void *host) {
  const centrik_matrix *matrix = source->store->local.matrix;
  double_buffer *buffers = source->double_buffer;
  if (host == buffers->slots[0] || host == buffers->slots[1]) {
    buffers->is_in_use[host == buffers->slots[1]] = false;
  } else {
    matrix->lender->take_back(matrix->user, host, source->row_count);
  }
}

static centrik_status open_streamed_block(const backing_store *backing, size_t bytes, void **host) {
  (void)bytes;
  return acquire_rows(backing->user, NULL, host);
}

static void close_streamed_block(const backing_store *backing, size_t bytes, void *host) {
  (void)bytes;
  release_rows(backing->user, host);
}

/* Each slot is page-aligned. */
static centrik_status double_buffer_create(arena *arena, size_t slot_bytes,
                                           double_buffer **created) {
  ALLOCATE(arena, *created, 1);
  for (int i = 0; i < 2; i++) {
    char *memory = NULL;
    ALLOCATE(arena, memory, slot_bytes + PAGE_BYTES);
    (*created)->slots[i] = memory + (PAGE_BYTES - (uintptr_t)memory % PAGE_BYTES) % PAGE_BYTES;
  }
  return CENTRIK_OK;
}

/* Makes block->values a non-resident buffer, and reads its rows once to extend upload->range. The
 * double buffer is sized for the shard's first streamed block, which is the largest. */
static centrik_status create_streamed_block(block_source *source, block_upload *upload,
                                            size_t bytes, block *block) {
  arena *arena = &upload->job->arena;
  if (!upload->double_buffer) TRY(double_buffer_create(arena, bytes, &upload->double_buffer));
  source->double_buffer = upload->double_buffer;
  backing_store backing = {open_streamed_block, close_streamed_block, source, .is_read_only = true};
  TRY(buffer_create_non_resident(upload->device, arena, bytes, backing, &block->values));
  if (source->is_compact) return CENTRIK_OK;
  void *host = NULL;
  centrik_status status = acquire_rows(source, upload->range, &host);
  release_rows(source, host);
  return status;
}

static centrik_status upload_by_staging(const block_source *source, const block_upload *upload,
                                        staging *staging, buffer *values) {
  staging_begin(staging, values);
  centrik_status status = read_rows(source, (destination){.staging = staging}, upload->range);
  centrik_status finish_status = staging_finish(staging);
  return status == CENTRIK_OK ? finish_status : status;
}

static centrik_status upload_by_mapping(const block_source *source, const block_upload *upload,
                                        buffer *values) {
  void *mapped = NULL;
  TRY(buffer_map(values, ACCESS_WRITE, &mapped));
  centrik_status status = read_rows(source, (destination){.memory = mapped}, upload->range);
  TRY(buffer_unmap(values, mapped));
  return status;
}

static centrik_status open_host_rows(const backing_store *backing, size_t bytes, void **host) {
  (void)bytes;
  *host = backing->user;
  return CENTRIK_OK;
}

static void close_host_rows(const backing_store *backing, size_t bytes, void *host) {
  (void)backing, (void)bytes, (void)host;
}

centrik_status wrap_host_block(const block_upload *upload, const void *rows, size_t bytes,
                               centrik_type type, block *block) {
  arena *arena = &upload->job->arena;
  size_t offset = 0;
  staging *staging = block->is_streamed ? NULL : staging_acquire(upload->device, bytes);
  if (block->is_streamed) {
    backing_store backing = {open_host_rows, close_host_rows, (char *)rows, .is_read_only = true};
    TRY(buffer_create_non_resident(upload->device, arena, bytes, backing, &block->values));
  } else if (staging) {
    TRY(buffer_create_uninitialized(upload->device, arena, bytes, &block->values));
    TRY(staging_upload(staging, block->values, rows, bytes));
  } else {
    TRY(buffer_wrap_host_memory(upload->device, arena, rows, bytes, &block->values, &offset));
  }
  block->offset = (int64_t)(offset / get_type_size(type));
  return CENTRIK_OK;
}

/* Wraps the rows in block->values: compact ones that are dense in memory, or those of a matrix that
 * is_zero_copy, which extend upload->range. */
static centrik_status wrap_host_rows(const block_source *source, const block_upload *upload,
                                     block *block) {
  const centrik_matrix *matrix = source->store->local.matrix;
  size_t value_size = get_type_size(matrix->type);
  const char *rows = matrix_get_row(matrix, source->first_row);
  block->stride = matrix_get_stride(matrix);
  size_t bytes = (size_t)((block->row_count - 1) * block->stride + matrix->columns) * value_size;
  TRY(wrap_host_block(upload, rows, bytes, matrix->type, block));
  if (source->is_compact) return CENTRIK_OK;
  return convert_rows(upload->job, matrix, &source->store->transform, source->first_row,
                      block->row_count, NO_DESTINATION, upload->range);
}

centrik_status upload_matrix_block(const row_store *store, block_upload *upload, block *block) {
  block_source *source = NULL;
  ALLOCATE(&upload->job->arena, source, 1);
  *source = (block_source){store, upload->job, block->first_row - store->local.first_row,
                           .row_count = block->row_count, .is_compact = block->is_compact};
  const centrik_matrix *matrix = store->local.matrix;
  int64_t row_bytes = block->is_compact ? matrix->columns * (int64_t)get_type_size(matrix->type)
                                        : get_row_bytes(&store->transform);
  size_t bytes = (size_t)(block->row_count * row_bytes);
  staging *staging =
      block->is_streamed || block->is_compact ? NULL : staging_acquire(upload->device, bytes);
  if (block->is_compact ? matrix_is_dense_in_memory(matrix)
                        : !staging && is_zero_copy(matrix, &store->transform))
    return wrap_host_rows(source, upload, block);
  block->stride = get_transformed_width(&store->transform);
  block->offset = 0;
  if (block->is_streamed) return create_streamed_block(source, upload, bytes, block);
  TRY(buffer_create_uninitialized(upload->device, &upload->job->arena, bytes, &block->values));
  return staging ? upload_by_staging(source, upload, staging, block->values)
                 : upload_by_mapping(source, upload, block->values);
}
