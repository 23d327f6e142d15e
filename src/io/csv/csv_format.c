/* Delimited text as a table_format. source->state is the file's window. */
#include "io/format/format.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "io/csv/inference.h"
#include "io/csv/row_parser.h"

#include <stdatomic.h>

#define MIN_ROUND_BYTES (2 << 20) /* amortizes the cost of starting the threads */

static centrik_status open_csv(const open_request *request, source *source) {
  window *window = NULL;
  ALLOCATE(request->stream_arena, window, 1);
  source->state = window;
  TRY(window_open(request->stream_arena, source->file.name, request->stream, window));
  return infer_csv_schema(request->context, request->first_schema, window, &source->schema);
}

/* One parallel step: threads claim chunks of the window, and thread 0 first reads ahead. */
typedef struct parse_round {
  window *window;
  batch_set *set;
  cursor chunks[MAX_BATCH_COUNT];
  const char *last_records[MAX_BATCH_COUNT];
  const char *end;
  size_t size;
  atomic_int next_chunk;
  centrik_status read_ahead_status;
} parse_round;

static void run_parser_thread(void *user, int thread_index) {
  parse_round *round = user;
  const batch_set *set = round->set;
  if (thread_index == 0)
    round->read_ahead_status = window_read_ahead(round->window, round->end, round->size);
  for (int i = 0; (i = round->next_chunk++) < set->count;) {
    row_batch_clear(&set->batches[i]);
    round->last_records[i] = parse_rows(round->chunks[i], &set->batches[i]);
    if (set->batches[i].status == CENTRIK_OK) set->on_filled(set->user, i);
  }
}

/* Splits `text` at record boundaries into at most set->capacity chunks, and sets set->count. */
static void split_into_chunks(parse_round *round, cursor text) {
  batch_set *set = round->set;
  size_t chunk_size = round->size / (size_t)set->capacity;
  round->end = text.end;
  for (set->count = 0; text.position < text.end;) {
    cursor *chunk = &round->chunks[set->count++];
    *chunk = text;
    if (set->count < set->capacity && (size_t)(text.end - text.position) > chunk_size)
      chunk->end =
          find_complete_records_end(text.dialect, text.position, text.position + chunk_size);
    text.position = chunk->end;
  }
}

static centrik_status report_error(const read_context *context, const parse_round *round,
                                   int index) {
  const row_batch *batch = &round->set->batches[index];
  const source *source = batch->source;
  bool is_first_row =
      index == 0 && source->start_position + source->row_count + batch->row_count == 0;
  const char *hint = "; if the rows do not start here, see " IO_OPTION_HEADER
                     ", " IO_OPTION_HEADER_LINES " and " IO_OPTION_SKIP_LINES;
  return row_batch_report_error(context, batch, "line",
                                window_get_line_number(round->window, round->last_records[index]),
                                is_first_row && !batch->is_value_error ? hint : "");
}

static centrik_status parse_batches(const read_context *context, source *source, batch_set *set) {
  window *window = source->state;
  parse_round round = {
      .window = window,
      .set = set,
      .size = (size_t)max_int64((int64_t)CHUNK_BYTES * set->thread_count, MIN_ROUND_BYTES)};
  cursor text;
  TRY(window_peek_records(window, source->schema.text.dialect, round.size, &text));
  split_into_chunks(&round, text);
  parallel_run((int)clamp_int64(set->count, 1, set->thread_count), run_parser_thread, &round);
  for (int i = 0; i < set->count; i++) {
    if (set->batches[i].status != CENTRIK_OK) return report_error(context, &round, i);
  }
  TRY(round.read_ahead_status);
  window_advance(window);
  source->is_split_inside_quotes = window->stops_in_quotes;
  return CENTRIK_OK;
}

/* A record belongs to the range that contains its first byte. */
static centrik_status select_range(arena *arena, source *source, file_range range) {
  window *window = source->state;
  int64_t size = 0;
  if (range_needs_size(range)) TRY_SCOPED(arena, measure_stream_size(arena, range.path, &size));
  if (window->utf16_converter) size /= 2; /* an estimate of its size as UTF-8 */
  window->stop_offset = range_get_end(range, size);
  int64_t begin = (int64_t)(range.begin * (double)size);
  source->start_position = max_int64(begin - window_get_offset(window), 0);
  if (source->start_position == 0) return CENTRIK_OK;
  return range.is_speculative && !window->utf16_converter
             ? window_seek_line(window, begin)
             : window_scan_to_offset(window, source->schema.text.dialect, begin);
}

/* It has no probe, as it is the default for a file that no other format recognizes. */
const table_format csv_table_format = {
    .open = open_csv, .parse_batches = parse_batches, .select_range = select_range};
