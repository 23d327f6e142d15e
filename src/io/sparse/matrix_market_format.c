/* Matrix Market: a banner, a size line, and then a line `row column value` for each entry; or in
 * the array layout, each value in column-major order. */
#include "base/numbers.h"
#include "io/sparse/sparse_file.h"

#include <string.h>

#define BANNER "%%MatrixMarket"

typedef struct market_header {
  bool is_array;
  bool is_pattern;   /* each entry is 1 */
  int mirror_factor; /* of an entry's transpose: 1 if symmetric, -1 if skew-symmetric, else 0 */
  int64_t entry_count;
} market_header;

static bool probe_matrix_market(const input_file *file, const stream *stream) {
  (void)file;
  return strncmp(peek_first_line(stream), BANNER, strlen(BANNER)) == 0;
}

/* Removes a word from the banner, and sets *index to its index in the NULL-terminated `keywords`.
 */
static centrik_status take_keyword(line_reader *reader, const char *const *keywords, int *index) {
  field word = take_word(&reader->line, BLANK_BYTES);
  for (*index = 0; keywords[*index]; ++*index) {
    if (is_keyword(word, keywords[*index])) return CENTRIK_OK;
  }
  return reject_line(reader, "the Matrix Market type '%.*s' is not supported", QUOTE_FIELD(word));
}

static centrik_status read_banner(line_reader *reader, market_header *header) {
  static const char *const keywords[][5] = {{"matrix"},
                                            {"coordinate", "array"},
                                            {"pattern", "real", "double", "integer"},
                                            {"skew-symmetric", "general", "symmetric"}};
  int indices[COUNT_OF(keywords)];
  TRY(line_reader_advance(reader));
  take_word(&reader->line, BLANK_BYTES);
  for (int i = 0; i < COUNT_OF(keywords); i++) TRY(take_keyword(reader, keywords[i], &indices[i]));
  *header = (market_header){
      .is_array = indices[1] == 1, .is_pattern = indices[2] == 0, .mirror_factor = indices[3] - 1};
  if (!header->is_array || !header->is_pattern) return CENTRIK_OK;
  return reject_line(reader, "an array cannot have the type 'pattern'");
}

static centrik_status advance_past_comments(line_reader *reader) {
  do {
    TRY(line_reader_advance(reader));
  } while (!reader->is_at_end && *reader->line.begin == '%');
  return CENTRIK_OK;
}

static bool take_count(line_reader *reader, int64_t *count) {
  return parse_count_word(take_word(&reader->line, BLANK_BYTES), count);
}

static centrik_status read_size(line_reader *reader, market_header *header, sparse_file *file) {
  int64_t rows = 0, columns = 0;
  TRY(advance_past_comments(reader));
  if (!take_count(reader, &rows) || !take_count(reader, &columns) ||
      (!header->is_array && !take_count(reader, &header->entry_count)) ||
      reader->line.begin != reader->line.end) {
    return reject_line(reader, "expected the counts of rows%s",
                       header->is_array ? " and columns" : ", columns and entries");
  }
  if (header->mirror_factor && rows != columns)
    return reject_line(reader, "a symmetric matrix must be square");
  TRY(sparse_file_set_shape(file, rows, columns));
  if (header->is_array)
    header->entry_count =
        header->mirror_factor ? rows * (rows + header->mirror_factor) / 2 : rows * columns;
  return CENTRIK_OK;
}

/* Reads 1-based indices, and returns them 0-based. */
static centrik_status take_coordinates(line_reader *reader, const sparse_file *file, int64_t *row,
                                       int64_t *column) {
  if (!take_count(reader, row) || !take_count(reader, column))
    return reject_line(reader, "expected a row index and a column index");
  if (is_valid_index(--*row, file->row_count) && is_valid_index(--*column, file->column_count))
    return CENTRIK_OK;
  return reject_line(reader, "the entry is outside the size of %lld x %lld",
                     (long long)file->row_count, (long long)file->column_count);
}

static centrik_status read_entries(line_reader *reader, const market_header *header,
                                   sparse_file *file) {
  int64_t diagonal_offset = header->mirror_factor < 0, row = diagonal_offset, column = 0;
  for (int64_t i = 0; i < header->entry_count; i++) {
    double value = 1;
    TRY(advance_past_comments(reader));
    if (reader->is_at_end) {
      return reject_line(reader, "the file is truncated: it has %lld of its %lld entries",
                         (long long)i, (long long)header->entry_count);
    }
    if (!header->is_array) TRY(take_coordinates(reader, file, &row, &column));
    if (!header->is_pattern) TRY(line_reader_take_number(reader, BLANK_BYTES, &value));
    if (reader->line.begin != reader->line.end)
      return reject_line(reader, "'%.*s' follows the entry", QUOTE_FIELD(reader->line));
    TRY(sparse_file_add_entry(file, row, column, value));
    if (header->mirror_factor && row != column) {
      int64_t mirrored_row = column, mirrored_column = row;
      TRY(sparse_file_add_entry(file, mirrored_row, mirrored_column,
                                header->mirror_factor * value));
    }
    if (++row < file->row_count) continue;
    column++;
    row = header->mirror_factor ? column + diagonal_offset : 0;
  }
  TRY(advance_past_comments(reader));
  if (reader->is_at_end) return check_last_line_complete(reader);
  return reject_line(reader, "the file has more than its %lld entries",
                     (long long)header->entry_count);
}

static centrik_status open_matrix_market(const open_request *request, source *source) {
  sparse_file *file = NULL;
  line_reader reader;
  market_header header = {0};
  TRY(sparse_file_create(request, source, &file));
  TRY(line_reader_open(request->stream_arena, file->name, request->stream, &reader));
  TRY(read_banner(&reader, &header));
  TRY(read_size(&reader, &header, file));
  TRY(read_entries(&reader, &header, file));
  TRY(sparse_file_finish(request, NULL, source));
  if (!header.is_array) return CENTRIK_OK;
  source->sparse = NULL;
  source->schema.value_type = CENTRIK_FLOAT64;
  return CENTRIK_OK;
}

const table_format matrix_market_table_format = {
    .probe = probe_matrix_market, .open = open_matrix_market, .read_batch = sparse_file_read_batch};
