#include "io/table/sparse_collector.h"

#include "base/elements/element_type.h"
#include "io/sparse/sparse_file.h"
#include "io/table/reader/report.h"
#include "io/table/reader/sources.h"

typedef struct sparse_collector {
  reader *reader;
  byte_buffer *row_offsets;    /* int64_t */
  byte_buffer *column_indices; /* int32_t */
  byte_buffer *values;         /* double */
  byte_buffer *skipped_rows;
  int64_t unknown_entry_count; /* in columns that a model does not have */
} sparse_collector;

static centrik_status check_sparse_options(const reader *reader) {
  const table_options *options = &reader->options;
  const char *subject = NULL;
  if (reader->selection.weight_name) subject = "a column for " IO_OPTION_WEIGHTS;
  if (options->demand) subject = IO_OPTION_DEMAND;
  if (options->id) subject = IO_OPTION_ID;
  if (options->group_by) subject = IO_OPTION_GROUP_BY;
  if (options->partition.communicator) subject = "a run on several processes";
  if (may_need_encoding(options)) subject = "a model with categories or means";
  if (options->categorical) subject = IO_OPTION_CATEGORICAL;
  if (options->missing == MISSING_MEAN) subject = IO_OPTION_MISSING " mean";
  if (options->is_mixed) subject = "the gower metric";
  if (options->kind == TABLE_COORDINATES) subject = "the haversine metric";
  if (options->kind == TABLE_MATRIX) subject = "the precomputed metric";
  if (options->kind == TABLE_EDGES) subject = "the graph metric";
  if (!subject) return CENTRIK_OK;
  return FAIL_OPTION(&reader->context, "%s is sparse, and %s needs dense input",
                     reader->sources->file.name, subject);
}

/* Replaces the columns of entries[*count] with their roles, and removes the unused and zero ones.
 */
static void select_entries(sparse_collector *collector, const source *source, sparse_entry *entries,
                           int64_t *count) {
  int64_t selected_count = 0;
  bool is_sorted = true;
  for (int64_t i = 0; i < *count; i++) {
    sparse_entry entry = entries[i];
    entry.column = (int32_t)source->roles[entry.column];
    collector->unknown_entry_count += entry.column < 0;
    if (entry.column < 0 || entry.value == 0) continue;
    is_sorted &= selected_count == 0 || entries[selected_count - 1].column < entry.column;
    entries[selected_count++] = entry;
  }
  *count = selected_count;
  if (!is_sorted) sort_entries_by_column(entries, selected_count);
}

/* Applies the rules of row_batch_validate_row to the row with index source->row_count. */
static centrik_status validate_row(reader *reader, const source *source,
                                   const sparse_entry *entries, int64_t count, bool *is_skipped) {
  bool rejects_missing = reader->options.missing == MISSING_ERROR;
  *is_skipped = count == 0 && reader->options.kind == TABLE_UNIT_VECTORS;
  reader->missing_counts[reader->selection.value_count + 1] += *is_skipped;
  if (*is_skipped && rejects_missing) {
    return FAIL_DATA(&reader->context, "%s, row %lld: the row is all zeros, so it has no direction",
                     source->file.name, (long long)source->row_count);
  }
  for (const sparse_entry *entry = entries; entry < entries + count; entry++) {
    if (entry->value != (float)entry->value && !isnan(entry->value))
      reader->report.type = CENTRIK_FLOAT64;
    if (isfinite(entry->value)) continue;
    if (isinf(entry->value) || rejects_missing) {
      return FAIL_DATA(&reader->context, "%s, row %lld, column %s: the value is %s",
                       source->file.name, (long long)source->row_count,
                       reader->selection.columns.names[entry->column],
                       isinf(entry->value) ? "infinite" : "missing");
    }
    reader->missing_counts[entry->column]++;
    *is_skipped = true;
  }
  return CENTRIK_OK;
}

static centrik_status append_row(sparse_collector *collector, const sparse_entry *entries,
                                 int64_t count) {
  for (const sparse_entry *entry = entries; entry < entries + count; entry++) {
    TRY(byte_buffer_append(collector->column_indices, &entry->column, sizeof entry->column));
    TRY(byte_buffer_append(collector->values, &entry->value, sizeof entry->value));
  }
  int64_t end = BUFFER_COUNT(collector->values, double);
  return byte_buffer_append(collector->row_offsets, &end, sizeof end);
}

static centrik_status append_source(sparse_collector *collector, source *source) {
  reader *reader = collector->reader;
  table_report *report = &reader->report;
  if (!source->sparse) {
    return FAIL_DATA(&reader->context, "%s is dense, but %s is sparse", source->file.name,
                     reader->sources->file.name);
  }
  byte_buffer *buffer = source->sparse->entries;
  TRY(byte_buffer_reserve(buffer, 1));
  sparse_entry *next = BUFFER_ITEMS(buffer, sparse_entry);
  const sparse_entry *end = next + BUFFER_COUNT(buffer, sparse_entry);
  for (; source->row_count < source->sparse->row_count; source->row_count++) {
    sparse_entry *entries = next;
    while (next < end && next->row == source->row_count) next++;
    int64_t count = next - entries;
    bool is_skipped = false;
    select_entries(collector, source, entries, &count);
    TRY(validate_row(reader, source, entries, count, &is_skipped));
    TRY(is_skipped ? byte_buffer_append(collector->skipped_rows, &report->file_row_count,
                                        sizeof report->file_row_count)
                   : append_row(collector, entries, count));
    report->file_row_count++;
    report->skipped_row_count += is_skipped;
  }
  byte_buffer_release(buffer);
  return CENTRIK_OK;
}

static centrik_status get_matrix(arena *arena, sparse_collector *collector,
                                 centrik_matrix *matrix) {
  const reader *reader = collector->reader;
  TRY(byte_buffer_reserve(collector->values, 1));
  TRY(byte_buffer_reserve(collector->column_indices, 1));
  *matrix = (centrik_matrix){.type = reader->report.type,
                             .rows = BUFFER_COUNT(collector->row_offsets, int64_t) - 1,
                             .columns = reader->selection.value_count,
                             .values = collector->values->bytes,
                             .size = sizeof *matrix,
                             .row_offsets = BUFFER_ITEMS(collector->row_offsets, int64_t),
                             .column_indices = BUFFER_ITEMS(collector->column_indices, int32_t)};
  if (matrix->type == CENTRIK_FLOAT64) return CENTRIK_OK;
  int64_t count = BUFFER_COUNT(collector->values, double);
  float *narrowed = NULL;
  ALLOCATE(arena, narrowed, count + 1);
  narrow_values(matrix->type, matrix->values, count, narrowed);
  byte_buffer_release(collector->values);
  matrix->values = narrowed;
  return CENTRIK_OK;
}

centrik_status collect_sparse_rows(arena *arena, table *table, row_metadata *metadata) {
  reader *reader = table->reader;
  sparse_collector collector = {.reader = reader};
  TRY(check_sparse_options(reader));
  TRY(row_metadata_init(arena, metadata));
  TRY(byte_buffer_create(arena, &collector.row_offsets));
  TRY(byte_buffer_create(arena, &collector.column_indices));
  TRY(byte_buffer_create(arena, &collector.values));
  collector.skipped_rows = metadata->skipped_rows;
  TRY(byte_buffer_append(collector.row_offsets, &(int64_t){0}, sizeof(int64_t)));
  for (; reader->source_index < reader->options.path_count; reader->source_index++) {
    if (reader->source_index == reader->opened_count) TRY(open_next_source(reader));
    TRY(append_source(&collector, &reader->sources[reader->source_index]));
  }
  if (reader->options.required_columns && collector.unknown_entry_count > 0) {
    TRY(ADD_NOTE(&reader->context,
                 "%lld values are in columns that the centers lack, and are ignored",
                 (long long)collector.unknown_entry_count));
  }
  TRY(finalize_report(reader));
  return get_matrix(arena, &collector, &table->matrix);
}
