/* word2vec's text format: a line `n d`, then n lines of a word and d numbers. It is delimited text
 * whose layout is known, so that a word may be a number or contain quotes and delimiters. */
#include "io/file/number.h"
#include "io/format/format.h"
#include "io/lines/line_reader.h"

#include <string.h>

extern const table_format csv_table_format;

typedef struct size_line {
  int64_t row_count;
  int64_t dimension;
} size_line;

static field get_line(const char *start) {
  return (field){.begin = start, .end = start + strcspn(start, "\r\n")};
}

static bool parse_size_line(const stream *stream, size_line *size) {
  field line = get_line(stream_peek(stream));
  return parse_count_word(take_word(&line, " "), &size->row_count) &&
         parse_count_word(take_word(&line, " "), &size->dimension) && line.begin == line.end;
}

/* With a dimension of 1, the size line could be a row. */
static bool probe_word2vec(const input_file *file, const stream *stream) {
  (void)file;
  size_line size;
  if (!parse_size_line(stream, &size) || size.dimension < 2) return false;
  field row = get_line(peek_next_line(stream_peek(stream)));
  if (memchr(row.begin, '\t', field_get_length(&row))) return false;
  take_word(&row, " ");
  int64_t count = 0;
  for (double value = 0; row.begin < row.end; count++) {
    field word = take_word(&row, " ");
    if (scan_number(word.begin, word.end, '.', &value) != word.end) return false;
  }
  return count == size.dimension && row.end < stream_peek(stream) + STREAM_PEEK_SIZE;
}

static centrik_status open_word2vec(const open_request *request, source *source) {
  table_options options = *request->context->options;
  source->format = &csv_table_format;
  if (options.header != HEADER_DETECT || options.header_lines || options.quotes != QUOTES_DETECT ||
      options.kind >= TABLE_MATRIX)
    return csv_table_format.open(request, source);
  options.delimiter = "space";
  options.quotes = QUOTES_NO;
  options.header = HEADER_NO;
  options.has_skip_lines = true;
  options.skip_lines = 1;
  read_context context = *request->context;
  context.options = &options;
  open_request csv_request = *request;
  csv_request.context = &context;
  TRY(csv_table_format.open(&csv_request, source));
  size_line size = {0};
  parse_size_line(request->stream, &size);
  source->schema.text.declared_row_count = size.row_count;
  source->schema.traits[0] |= TRAIT_IDENTIFIER;
  return ADD_NOTE(&context, "%s has word vectors, %lld x %lld; column 0 has the words",
                  source->file.name, (long long)size.row_count, (long long)size.dimension);
}

const table_format word2vec_table_format = {.probe = probe_word2vec, .open = open_word2vec};
