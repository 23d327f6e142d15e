
#include "io/write/labelled_table.h"

#include "base/sparse_matrix.h"
#include "io/csv/window.h"
#include "io/file/number.h"
#include "io/table/reader/reader_state.h"
#include "io/write/buffered_writer.h"
#include "io/write/parquet_labels.h"
#include "io/write/parquet_table.h"
#include "io/write/second_pass.h"

#include <string.h>
#include <strings.h>

typedef struct copier {
  const table *table;
  const added_columns *added;
  char decimal_separator;
  char delimiter;
  const char *line_end; /* NULL until the header has been written */
  int64_t file_row;
  buffered_writer writer;
} copier;

static char get_delimiter(const source *source, const output *output) {
  if (!source->schema.is_text) return (char)(output ? get_output_delimiter(output) : ',');
  return source->schema.text.dialect.delimiter;
}

/* The labels of a graph, a long table or a condensed matrix belong to points, not to rows.
 * Sparse rows are not copied, as they would be dense. */
static bool has_labels_per_point(const table *table) {
  const table_options *options = &table->reader->options;
  return table->is_condensed || options->is_cost_list || options->kind == TABLE_EDGES ||
         matrix_is_sparse(&table->matrix);
}

static bool is_parquet_output(const output *output) {
  return output && has_parquet_extension(output_get_path(output));
}

static centrik_status check_added_name(const output *output, const reader *reader, const char *name,
                                       const char *option) {
  const source *first = reader->sources;
  for (int64_t i = 0; i < first->schema.column_count; i++) {
    if (strcmp(first->schema.names[i], name) != 0) continue;
    return FAIL_OPTION(&reader->context,
                       IO_OPTION_OUTPUT ": %s already has a column '%s'; give another name with %s",
                       first->file.name, name, option);
  }
  return is_parquet_output(output) ? check_parquet_names(&reader->context, first, name)
                                   : CENTRIK_OK;
}

centrik_status check_labelled_table(const output *output, const table *table,
                                    const added_columns *added) {
  static const char *const naming_options[] = {IO_OPTION_CLUSTER_COLUMN, IO_OPTION_DISTANCE_COLUMN,
                                               IO_OPTION_CENTER_COLUMN};
  const reader *reader = table->reader;
  const source *first = reader->sources;
  for (int i = 0; i < ADDED_COLUMN_COUNT; i++) {
    for (int j = 0; j < i; j++) {
      if (!added->names[i] || !added->names[j] || strcasecmp(added->names[i], added->names[j]) != 0)
        continue;
      return FAIL_OPTION(&reader->context, "%s and %s both name the column '%s'", naming_options[j],
                         naming_options[i], added->names[i]);
    }
  }
  if (has_labels_per_point(table)) return CENTRIK_OK;
  if (output && get_output_delimiter(output) == '\t' && get_delimiter(first, output) != '\t') {
    return FAIL_OPTION(&reader->context,
                       IO_OPTION_OUTPUT " copies the delimiter of %s, which is not a tab; give a "
                                        "name that ends in .csv or .txt, not %s",
                       first->file.name, output_get_path(output));
  }
  for (int i = 0; i < ADDED_COLUMN_COUNT; i++) {
    if (added->names[i]) TRY(check_added_name(output, reader, added->names[i], naming_options[i]));
  }
  for (const source *source = first; source < first + reader->options.path_count; source++) {
    if (!source->is_reordered && get_delimiter(source, output) == get_delimiter(first, output))
      continue;
    return FAIL_DATA(
        &reader->context,
        IO_OPTION_OUTPUT
        " cannot join %s to %s: their delimiters or the orders of their columns differ",
        source->file.name, first->file.name);
  }
  return CENTRIK_OK;
}

static void end_header(copier *copier, const char *line_end) {
  copier->line_end = line_end;
  for (int i = 0; i < ADDED_COLUMN_COUNT; i++) {
    if (!copier->added->names[i]) continue;
    writer_put_char(&copier->writer, copier->delimiter);
    writer_put_csv_field(&copier->writer, copier->added->names[i], copier->delimiter);
  }
  writer_put_bytes(&copier->writer, line_end, strlen(line_end));
}

static void write_header_once(copier *copier, const char *line_end) {
  const source *first = copier->table->reader->sources;
  if (copier->line_end) return;
  if (first->schema.text.has_bom) writer_put_bytes(&copier->writer, "\xEF\xBB\xBF", 3);
  if (first->schema.text.header)
    writer_put_bytes(&copier->writer, first->schema.text.header, first->schema.text.header_size);
  for (int64_t column = 0; !first->schema.text.header && column < first->schema.column_count;
       column++) {
    if (column > 0) writer_put_char(&copier->writer, copier->delimiter);
    writer_put_csv_field(&copier->writer, first->schema.names[column], copier->delimiter);
  }
  end_header(copier, line_end);
}

static void write_distance(copier *copier, double distance) {
  char text[NUMBER_TEXT_SIZE];
  int length = format_real(text, distance, CENTRIK_FLOAT64);
  char *point = memchr(text, '.', (size_t)length);
  if (point && copier->decimal_separator == ',' && copier->delimiter != ',') *point = ',';
  writer_put_char(&copier->writer, copier->delimiter);
  writer_put_bytes(&copier->writer, text, (size_t)length);
}

static void write_center(copier *copier, int64_t index) {
  const added_columns *added = copier->added;
  writer_put_char(&copier->writer, copier->delimiter);
  if (index < 0) {
    /* An empty field would vanish between blanks. */
    if (copier->delimiter == ' ') writer_put_bytes(&copier->writer, "NA", 2);
  } else if (added->center_ids) {
    writer_put_csv_field(&copier->writer, added->center_ids[index], copier->delimiter);
  } else {
    writer_put_integer(&copier->writer, added->center_rows[index]);
  }
}

/* Writes the added columns of the current file row and the line end, and advances to the next row.
 */
static void end_row(copier *copier) {
  const added_columns *added = copier->added;
  int64_t row = table_get_kept_row(copier->table, copier->file_row++);
  bool is_kept = row >= 0 && row < copier->table->row_count;
  int32_t label = is_kept ? added->labels[row] : -1;
  writer_put_char(&copier->writer, copier->delimiter);
  writer_put_integer(&copier->writer, label);
  if (added->names[ADDED_DISTANCE]) write_distance(copier, is_kept ? added->distances[row] : NAN);
  if (added->names[ADDED_CENTER]) write_center(copier, get_center_index(added, is_kept ? row : -1));
  writer_put_bytes(&copier->writer, copier->line_end, strlen(copier->line_end));
}

/* Copies the first column_count fields of the record at `fields`, and appends its label. */
static void copy_record(copier *copier, cursor *fields, int64_t column_count) {
  const char *begin = fields->position;
  for (int64_t column = 0; column < column_count && !fields->record_ended; column++)
    cursor_read_field(fields);
  const char *end = cursor_get_text_end(fields, begin);
  cursor_finish_record(fields);
  write_header_once(copier,
                    fields->position - begin > 1 && fields->position[-2] == '\r' ? "\r\n" : "\n");
  writer_put_bytes(&copier->writer, begin, (size_t)(end - begin));
  end_row(copier);
}

static centrik_status copy_text(arena *arena, copier *copier, const source *source) {
  stream *stream = NULL;
  window window;
  int64_t empty_row_count = 0;
  int64_t end_row = copier->file_row + source->row_count;
  TRY(input_file_check_unchanged(&source->file, arena->error_state));
  TRY(stream_open(arena, &source->file, &stream));
  TRY(window_open(arena, source->file.name, stream, &window));
  TRY(window_skip_lines(&window, source->schema.text.data_line - 1));
  for (cursor fields; copier->writer.status == CENTRIK_OK; window_consume(&window, fields.end)) {
    TRY(window_peek_records(&window, source->schema.text.dialect, CHUNK_BYTES, &fields));
    if (fields.position == fields.end) break;
    while (cursor_find_record(&fields, &empty_row_count))
      copy_record(copier, &fields, source->schema.column_count);
  }
  if (copier->file_row == end_row || copier->writer.status != CENTRIK_OK)
    return copier->writer.status;
  return fail_as_changed(&source->file, arena->error_state);
}

static void copy_value(copier *copier, const table_schema *schema, const column_batch *batch,
                       int64_t row, int64_t column) {
  const column_values *values = &batch->columns[column];
  if (values->strings && schema->types[column] == COLUMN_INTEGER) {
    writer_put_bytes(&copier->writer, values->strings[row], strlen(values->strings[row]));
    return;
  }
  if (values->strings) {
    writer_put_csv_field(&copier->writer, values->strings[row], copier->delimiter);
    return;
  }
  double value = values->numbers[row * values->stride];
  if (schema->types[column] == COLUMN_INTEGER && fabs(value) < 0x1p63 && value == trunc(value)) {
    writer_put_integer(&copier->writer, (int64_t)value);
  } else {
    writer_put_real(&copier->writer, value, schema_get_precision(schema, column));
  }
}

/* Writes the typed columns of a format as text. */
static centrik_status copy_typed_columns(arena *arena, copier *copier, const source *source) {
  second_pass pass;
  TRY(second_pass_open(arena, &copier->table->reader->options, source, &pass));
  write_header_once(copier, "\n");
  do {
    TRY(second_pass_read(&pass));
    for (int64_t row = 0; row < pass.batch.row_count; row++) {
      for (int64_t column = 0; column < source->schema.column_count; column++) {
        if (column > 0) writer_put_char(&copier->writer, copier->delimiter);
        copy_value(copier, &source->schema, &pass.batch, row, column);
      }
      end_row(copier);
    }
  } while (pass.batch.row_count > 0 && copier->writer.status == CENTRIK_OK);
  return CENTRIK_OK;
}

static centrik_status copy_source(arena *arena, copier *copier, const source *source) {
  return (source->schema.is_text ? copy_text : copy_typed_columns)(arena, copier, source);
}

static void write_point_labels(copier *copier) {
  const table *table = copier->table;
  writer_put_csv_field(&copier->writer, table->ids ? "node" : "row", ',');
  end_header(copier, "\n");
  for (int64_t row = 0; row < table->row_count + table->skipped_rows.count; row++) {
    if (table->ids) {
      writer_put_csv_field(&copier->writer, table->ids[row], ',');
    } else {
      writer_put_integer(&copier->writer, row);
    }
    end_row(copier);
  }
}

centrik_status write_labelled_table(output *output, const table *table,
                                    const added_columns *added) {
  if (!output) return CENTRIK_OK;
  TRY(check_labelled_table(output, table, added));
  const reader *reader = table->reader;
  arena scratch = {.error_state = reader->context.arena->error_state};
  if (is_parquet_output(output)) {
    TRY_SCOPED(&scratch,
               write_parquet_labels(&scratch, output, table, added, has_labels_per_point(table)));
    return CENTRIK_OK;
  }
  copier copier = {.table = table,
                   .added = added,
                   .delimiter = get_output_delimiter(output),
                   .writer = {.output = output}};
  if (has_labels_per_point(table)) {
    write_point_labels(&copier);
    return writer_flush(&copier.writer);
  }
  copier.delimiter = get_delimiter(reader->sources, output);
  copier.decimal_separator = reader->sources->schema.text.dialect.decimal_separator;
  for (int i = 0; i < reader->options.path_count; i++) {
    TRY_SCOPED(&scratch, copy_source(&scratch, &copier, &reader->sources[i]));
  }
  return writer_flush(&copier.writer);
}
