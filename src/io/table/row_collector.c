#include "io/table/row_collector.h"

#include "base/cgroup.h"
#include "base/elements/element_type.h"
#include "base/numbers.h"
#include "io/table/reader/reader.h"
#include "io/table/reader/sources.h"

#include <string.h>

#define MAX_IN_MEMORY_BYTES                                                                        \
  ((size_t)4 << 20) /* of float64 or out-of-core rows; more are spilled                            \
                     */

typedef struct collector {
  row_storage storage;
  byte_buffer *values; /* empty once the reader has a spill */
  centrik_type type;
  size_t max_narrow_bytes; /* as MAX_IN_MEMORY_BYTES, for the types narrower than float64 */
  row_metadata *metadata;
} collector;

/* Converts the stored values in place to `type`, which represents all of them. */
static centrik_status widen_stored_values(collector *collector, centrik_type type) {
  byte_buffer *values = collector->values;
  size_t count = values->size / get_type_size(collector->type);
  TRY(byte_buffer_reserve(values, count * get_type_size(type) - values->size));
  widen_in_place(collector->type, type, values->bytes, (int64_t)count);
  values->size = count * get_type_size(type);
  collector->type = type;
  return CENTRIK_OK;
}

static centrik_status add_values(collector *collector, const centrik_matrix *rows,
                                 centrik_type type) {
  byte_buffer *values = collector->values;
  int64_t count = rows->rows * rows->columns;
  TRY(widen_stored_values(collector, type));
  if (count == 0) return CENTRIK_OK;
  TRY(byte_buffer_reserve(values, (size_t)count * get_type_size(type)));
  narrow_values(type, rows->values, count, values->bytes + values->size);
  values->size += (size_t)count * get_type_size(type);
  return CENTRIK_OK;
}

static centrik_status move_values_to_spill(collector *collector, spill *spill) {
  enum { CHUNK_VALUES = 2048 };
  size_t size = get_type_size(collector->type);
  int64_t count = (int64_t)(collector->values->size / size);
  for (int64_t first = 0; first < count; first += CHUNK_VALUES) {
    double chunk[CHUNK_VALUES];
    int64_t chunk_count = min_int64(CHUNK_VALUES, count - first);
    widen_values(collector->type, collector->values->bytes + (size_t)first * size, chunk_count,
                 chunk);
    TRY(spill_append(spill, 0, chunk, chunk_count, collector->type != CENTRIK_FLOAT64));
  }
  byte_buffer_release(collector->values);
  return CENTRIK_OK;
}

/* Appends the values of `block` to memory or to the spill, and starts the spill once memory
 * exceeds the limit for their type. */
static centrik_status store_values(collector *collector, const row_block *block, reader *reader) {
  const centrik_matrix *rows = &block->matrix;
  if (reader->spill) {
    return spill_append(reader->spill, reader->next_batch - 1, rows->values,
                        rows->rows * rows->columns, block->is_float32_exact);
  }
  bool is_graph = reader->options.kind == TABLE_EDGES;
  TRY(add_values(collector, rows, is_graph ? CENTRIK_FLOAT64 : select_row_type(reader)));
  size_t max_bytes =
      collector->type == CENTRIK_FLOAT64 ? MAX_IN_MEMORY_BYTES : collector->max_narrow_bytes;
  if (collector->storage != STORE_OR_SPILL || collector->values->size <= max_bytes)
    return CENTRIK_OK;
  TRY(spill_create(reader->context.arena, reader->sources->file.name, rows->columns,
                   reader->set.capacity, &reader->spill));
  return move_values_to_spill(collector, reader->spill);
}

static centrik_status add_block(collector *collector, const row_block *block, reader *reader) {
  size_t rows = (size_t)block->matrix.rows;
  if (collector->storage != STORE_NOTHING) TRY(store_values(collector, block, reader));
  if (block->weights)
    TRY(byte_buffer_append(collector->metadata->weights, block->weights, rows * sizeof(double)));
  if (block->demands)
    TRY(byte_buffer_append(collector->metadata->demands, block->demands, rows * sizeof(double)));
  TRY(byte_buffer_append(collector->metadata->ids, block->ids, block->ids_size));
  TRY(byte_buffer_append(collector->metadata->group_names, block->group_names,
                         block->group_names_size));
  return byte_buffer_append(collector->metadata->skipped_rows, block->skipped_rows.rows,
                            (size_t)block->skipped_rows.count * sizeof(int64_t));
}

centrik_status row_metadata_init(arena *arena, row_metadata *metadata) {
  TRY(byte_buffer_create(arena, &metadata->weights));
  TRY(byte_buffer_create(arena, &metadata->demands));
  TRY(byte_buffer_create(arena, &metadata->ids));
  TRY(byte_buffer_create(arena, &metadata->group_names));
  TRY(byte_buffer_create(arena, &metadata->skipped_rows));
  return CENTRIK_OK;
}

centrik_status collect_rows(arena *arena, row_storage storage, table *table,
                            row_metadata *metadata) {
  reader *reader = table->reader;
  collector collector = {.storage = storage, .type = CENTRIK_FLOAT32, .metadata = metadata};
  collector.max_narrow_bytes =
      reader->options.is_out_of_core ? MAX_IN_MEMORY_BYTES : (size_t)get_host_memory_bytes() / 2;
  TRY(byte_buffer_create(arena, &collector.values));
  TRY(row_metadata_init(arena, metadata));
  for (const row_block *block = NULL;;) {
    TRY(reader_read_block(reader, &block));
    if (!block) break;
    TRY(add_block(&collector, block, reader));
  }
  /* A file outside this rank's partition can also require a wider type. */
  if (collector.type != CENTRIK_FLOAT64)
    TRY(widen_stored_values(&collector, select_row_type(reader)));
  if (reader->spill) spill_set_type(reader->spill, collector.type);
  bool is_in_memory = storage != STORE_NOTHING && !reader->spill;
  table->matrix =
      (centrik_matrix){.type = collector.type,
                       .rows = reader->report.file_row_count - reader->report.skipped_row_count,
                       .columns = reader->selection.value_count,
                       .values = is_in_memory ? collector.values->bytes : NULL,
                       .read = reader->spill ? spill_read : NULL,
                       .user = reader->spill};
  return CENTRIK_OK;
}
