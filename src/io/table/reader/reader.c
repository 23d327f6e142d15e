#include "io/table/reader/reader.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "io/table/keys/key_columns.h"
#include "io/table/reader/partition.h"
#include "io/table/reader/report.h"
#include "io/table/reader/sources.h"

#include <string.h>

/* With several batches per thread, the thread that reads ahead can parse fewer of them. */
enum { BATCHES_PER_THREAD = 4 };

/* More threads would wait for the one that reads the file. */
enum { MAX_THREAD_COUNT = MAX_BATCH_COUNT / BATCHES_PER_THREAD };

static void release_arenas(void *resource) {
  reader *reader = resource;
  arena_rewind(&reader->batch_arena, NULL);
  arena_rewind(&reader->stream_arena, NULL);
}

static void spill_batch(void *user, int index) {
  const reader *reader = user;
  row_batch *batch = &reader->set.batches[index];
  /* Category codes are assigned later, in row order. */
  if (!reader->spill || reader->selection.is_categorical) return;
  batch->status = spill_write(reader->spill, index, BUFFER_ITEMS(batch->values, double),
                              BUFFER_COUNT(batch->values, double), batch->is_float32_exact,
                              &batch->error_state);
}

static centrik_status create_category_sets(arena *arena, reader *reader) {
  const selection *selection = &reader->selection;
  reader->report.type = CENTRIK_FLOAT64;
  ALLOCATE(arena, reader->categories, selection->value_count);
  for (int64_t i = 0; i < selection->value_count; i++) {
    if (selection->is_categorical[i]) TRY(name_set_init(arena, &reader->categories[i]));
  }
  return CENTRIK_OK;
}

/* As reader_open, but does not read a weights file. */
static centrik_status create_reader(arena *arena, const table_options *options, reader **created) {
  static const char *const no_notes[] = {NULL};
  if (options->path_count < 1)
    return FAIL(arena->error_state, CENTRIK_ERROR_ARGUMENT, "no input file is given");
  reader *reader = NULL;
  ALLOCATE(arena, reader, 1);
  ALLOCATE(arena, reader->sources, options->path_count);
  reader->options = *options;
  reader->report.notes = no_notes;
  reader->context = (read_context){
      .arena = arena, .options = &reader->options, .note_list = &reader->report.notes};
  int thread_count = (int)min_int64(
      options->thread_count > 0 ? options->thread_count : get_core_count(), MAX_THREAD_COUNT);
  reader->set = (batch_set){.capacity = thread_count == 1 ? 1 : BATCHES_PER_THREAD * thread_count,
                            .thread_count = thread_count,
                            .on_filled = spill_batch,
                            .user = reader};
  reader->stream_arena.error_state = reader->batch_arena.error_state = arena->error_state;
  TRY(arena_defer(arena, release_arenas, reader));
  TRY(byte_buffer_create(arena, &reader->context.notes));
  TRY(open_next_source(reader));
  const selection *selection = &reader->selection;
  ALLOCATE(arena, reader->missing_counts, selection->columns.count + 2);
  reader->report.columns = selection->columns;
  reader->report.excluded_columns = selection->excluded_columns;
  reader->report.excluded_column_count = selection->excluded_column_count;
  reader->report.missing_counts = reader->missing_counts;
  *created = reader;
  return selection->is_categorical ? create_category_sets(arena, reader) : CENTRIK_OK;
}

/* A file with one number for each row of a table, such as its weights. */
typedef struct value_file {
  const char *option;
  const char *path;
  byte_buffer **values;
  key_join *join;
} value_file;

/* Reads a value file of `table_reader` as TABLE_MATRIX, which rejects missing and negative
 * values. If it has ids, `ids` gets any header of their column and then each id. */
static centrik_status read_value_file(arena *arena, reader *table_reader, value_file file,
                                      byte_buffer *ids, bool *has_header) {
  reader *reader = NULL;
  TRY(create_reader(
      arena,
      &(table_options){
          .paths = &file.path, .path_count = 1, .kind = TABLE_MATRIX, .is_side_file = true},
      &reader));
  const table_schema *schema = &reader->sources->schema;
  selection *table_selection = &table_reader->selection;
  column_set columns = {schema->names, schema->column_count, schema->has_header, 0};
  select_implicit_ids(&columns, table_reader->sources, table_selection);
  table_key key = get_table_key(table_reader->sources, table_selection);
  bool may_have_ids = table_selection->has_ids || table_reader->options.kind == TABLE_MATRIX;
  TRY(select_weight_columns(&reader->context, file.option, may_have_ids ? &key : NULL,
                            reader->sources, &reader->selection));
  const char *key_name = get_table_key(reader->sources, &reader->selection).name;
  *has_header = key_name != NULL;
  if (key_name) TRY(byte_buffer_append_string(ids, key_name, strlen(key_name)));
  for (const row_block *block = NULL;;) {
    TRY(reader_read_block(reader, &block));
    if (!block) return CENTRIK_OK;
    TRY(byte_buffer_append(*file.values, block->matrix.values,
                           (size_t)block->matrix.rows * sizeof(double)));
    TRY(byte_buffer_append(ids, block->ids, block->ids_size));
  }
}

static centrik_status open_value_file(arena *arena, reader *reader, value_file source) {
  byte_buffer *ids = NULL;
  bool has_header = false;
  TRY(byte_buffer_create(arena, source.values));
  TRY(byte_buffer_create(arena, &ids));
  TRY_SCOPED(arena, read_value_file(arena, reader, source, ids, &has_header));
  side_file file = {source.path, "value", .entry_count = BUFFER_COUNT(*source.values, double),
                    .key_name = has_header ? ids->bytes : NULL};
  if (ids->size > 0) file.ids = ids->bytes + (has_header ? strlen(ids->bytes) + 1 : 0);
  return key_join_init(arena, file, source.join);
}

centrik_status reader_open(arena *arena, const table_options *options, reader **opened) {
  TRY(create_reader(arena, options, opened));
  reader *reader = *opened;
  const value_file files[] = {{IO_OPTION_WEIGHTS, reader->selection.weights_path,
                               &reader->file_weights, &reader->weight_join},
                              {IO_OPTION_DEMAND, reader->selection.demand_path,
                               &reader->file_demands, &reader->demand_join}};
  for (int i = 0; i < COUNT_OF(files); i++) {
    if (files[i].path) TRY(open_value_file(arena, reader, files[i]));
  }
  if (options->side_columns)
    select_implicit_ids(options->side_columns, reader->sources, &reader->selection);
  return CENTRIK_OK;
}

/* Allocates the batches of `source`, and restricts it to this rank's partition. */
static centrik_status begin_source(reader *reader, source *source) {
  arena *arena = &reader->batch_arena;
  batch_set *set = &reader->set;
  ALLOCATE(arena, set->batches, set->capacity);
  for (int i = 0; i < set->capacity; i++)
    TRY(row_batch_init(arena, &reader->options, source, &reader->selection, &set->batches[i]));
  if (source->format->read_batch)
    ALLOCATE(arena, reader->input.columns, source->schema.column_count);
  reader->is_other_ranks_source = false;
  if (!reader_get_communicator(reader)) return CENTRIK_OK;
  file_range range = get_partition_range(&reader->options, reader->source_index);
  range.is_speculative = reader->seeks_speculatively;
  if (source->format->select_range) return source->format->select_range(arena, source, range);
  reader->is_other_ranks_source = range.begin > 0 || range.end == 0;
  return CENTRIK_OK;
}

/* Fills the first row batch from the typed columns that the format yields. */
static centrik_status read_typed_columns(reader *reader, source *source) {
  row_batch *batch = reader->set.batches;
  TRY(source->format->read_batch(&reader->batch_arena, source, &reader->input));
  row_batch_clear(batch);
  row_batch_add_columns(batch, &reader->input);
  reader->set.count = reader->input.row_count > 0;
  if (batch->status == CENTRIK_OK) return CENTRIK_OK;
  return row_batch_report_error(&reader->context, batch, "row",
                                source->start_position + source->row_count + batch->row_count, "");
}

static void merge_batch_statistics(reader *reader, source *source, const row_batch *batch) {
  for (int64_t i = 0; i < reader->selection.value_count + 2; i++)
    reader->missing_counts[i] += batch->missing_counts[i];
  for (int64_t i = 0; i < source->schema.column_count; i++)
    source->numeric_excess[i] += batch->numeric_excess[i];
  merge_text_statistics(&source->statistics, &batch->statistics);
}

static centrik_status end_source(reader *reader, source *source) {
  for (int i = 0; i < reader->set.capacity; i++)
    merge_batch_statistics(reader, source, &reader->set.batches[i]);
  arena_rewind(&reader->batch_arena, NULL);
  reader->set.batches = NULL;
  bool has_all_rows =
      ++reader->source_index == reader->options.path_count && !reader_get_communicator(reader);
  return has_all_rows ? finalize_report(reader) : CENTRIK_OK;
}

/* Refills reader->set from the current source, or advances to the next source at its end. */
static centrik_status refill_batches(reader *reader) {
  if (reader->source_index == reader->opened_count) TRY(open_next_source(reader));
  source *source = &reader->sources[reader->source_index];
  if (!reader->set.batches) TRY(begin_source(reader, source));
  reader->set.count = reader->next_batch = 0;
  if (!reader->is_other_ranks_source) {
    TRY(source->format->read_batch
            ? read_typed_columns(reader, source)
            : source->format->parse_batches(&reader->context, source, &reader->set));
  }
  return reader->set.count > 0 ? CENTRIK_OK : end_source(reader, source);
}

/* Rows past the end of the weights file get weight 0; finalize_report rejects that mismatch. */
static centrik_status copy_file_weights(reader *reader, const row_block *block, row_batch *batch) {
  key_join *join = &reader->weight_join;
  const char *id = block->ids;
  if (block->matrix.rows > 0 && reader->report.file_row_count == reader->report.skipped_row_count) {
    TRY(key_join_select_mode(join, get_table_key(reader->sources, &reader->selection),
                             id ? &id : NULL, 1));
  }
  for (int64_t i = 0, skipped_count = 0; i < batch->row_count; i++) {
    int64_t file_row = block->first_file_row + i, entry = 0;
    if (skipped_count < block->skipped_rows.count &&
        block->skipped_rows.rows[skipped_count] == file_row) {
      skipped_count++;
      continue;
    }
    TRY(key_join_match_row(join, file_row, id, &entry));
    double weight = entry < 0 ? 0 : BUFFER_ITEMS(reader->file_weights, double)[entry];
    if (byte_buffer_append(batch->weights, &weight, sizeof weight))
      return FAIL_MEMORY(reader->context.arena->error_state);
    if (id) id += strlen(id) + 1;
  }
  return CENTRIK_OK;
}

/* Replaces each categorical value of `batch` with the index of its name in reader->categories. */
static centrik_status assign_category_codes(reader *reader, row_batch *batch) {
  const source *source = batch->source;
  const char *name = batch->categories->bytes;
  for (int64_t first = 0; first < BUFFER_COUNT(batch->values, double);
       first += reader->selection.value_count) {
    double *values = BUFFER_ITEMS(batch->values, double) + first;
    for (int64_t column = 0; column < source->schema.column_count; column++) {
      int64_t role = source->roles[column], code = 0;
      if (!is_categorical_role(&reader->selection, role) || isnan(values[role])) continue;
      TRY(name_set_add(&reader->categories[role], name, &code));
      values[role] = (double)code;
      name += strlen(name) + 1;
    }
  }
  row_batch_finish(batch);
  reader->block.is_float32_exact = batch->is_float32_exact;
  return CENTRIK_OK;
}

/* Points `block` at the rows of `batch`, and adds them to the reader's counts. */
static centrik_status make_block(reader *reader, row_batch *batch, row_block *block) {
  table_report *report = &reader->report;
  int64_t *skipped_rows = BUFFER_ITEMS(batch->skipped_rows, int64_t);
  int64_t skipped_count = BUFFER_COUNT(batch->skipped_rows, int64_t);
  for (int64_t i = 0; i < skipped_count; i++) skipped_rows[i] += report->file_row_count;
  *block = (row_block){.matrix = {.type = CENTRIK_FLOAT64,
                                  .rows = batch->row_count - skipped_count,
                                  .columns = reader->selection.value_count,
                                  .values = batch->values->bytes},
                       .ids = reader->selection.has_ids ? batch->ids->bytes : NULL,
                       .ids_size = batch->ids->size,
                       .group_names = batch->group_names->bytes,
                       .group_names_size = batch->group_names->size,
                       .is_float32_exact = batch->is_float32_exact,
                       .first_file_row = report->file_row_count,
                       .skipped_rows = {skipped_rows, skipped_count}};
  if (has_file_row_weights(reader)) TRY(copy_file_weights(reader, block, batch));
  if (has_file_row_weights(reader) || reader->selection.weight_name)
    block->weights = BUFFER_ITEMS(batch->weights, double);
  if (reader->selection.has_demand_column) block->demands = BUFFER_ITEMS(batch->demands, double);
  if (!batch->is_float32_exact) report->type = CENTRIK_FLOAT64;
  totals_append_rows(&reader->sources[reader->source_index].statistics.totals, block->matrix.values,
                     block->matrix.rows, block->matrix.columns);
  report->file_row_count += batch->row_count;
  report->skipped_row_count += skipped_count;
  reader->sources[reader->source_index].row_count += batch->row_count;
  return CENTRIK_OK;
}

centrik_status reader_read_block(reader *reader, const row_block **block) {
  *block = NULL;
  while (!reader->set.batches || reader->next_batch == reader->set.count) {
    if (reader->source_index == reader->options.path_count) return CENTRIK_OK;
    TRY(refill_batches(reader));
  }
  row_batch *batch = &reader->set.batches[reader->next_batch++];
  TRY(make_block(reader, batch, &reader->block));
  if (reader->selection.is_categorical) TRY(assign_category_codes(reader, batch));
  *block = &reader->block;
  return CENTRIK_OK;
}

const table_report *reader_get_report(const reader *reader) {
  return &reader->report;
}
