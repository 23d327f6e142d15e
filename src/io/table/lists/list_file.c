#include "io/table/lists/list_file.h"

#include "base/numbers.h"
#include "io/array/array.h"
#include "io/file/number.h"

extern const table_format npz_table_format, parquet_table_format, safetensors_table_format;

static centrik_status read_binary(arena *arena, const input_file *file, stream *stream,
                                  list *list) {
  array array;
  array_request chunk;
  TRY(array_open(arena, file, stream, &array));
  if (array.column_count != 1 && array.row_count != 1) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA, "%s has %lld columns, not one", file->name,
                (long long)array.column_count);
  }
  TRY(array_request_init(arena, &array, CENTRIK_FLOAT64, &chunk));
  for (; chunk.row_count > 0; chunk.first_row += chunk.row_count) {
    TRY(array_read(&array, &chunk));
    for (int64_t i = 0; i < chunk.row_count * array.column_count; i++, list->count++) {
      TRY(append_number_name(list->text, ((double *)chunk.values)[i], array_get_type(&array)));
    }
  }
  return CENTRIK_OK;
}

static const table_format *find_container_format(const input_file *file, const stream *stream) {
  const table_format *formats[] = {&npz_table_format, &parquet_table_format,
                                   &safetensors_table_format};
  for (int i = 0; i < COUNT_OF(formats); i++) {
    if (formats[i]->probe(file, stream)) return formats[i];
  }
  return NULL;
}

centrik_status read_list_file(arena *arena, text_reader *read_text, list *list) {
  input_file file;
  stream *stream = NULL;
  window window;
  TRY(input_file_open(arena, list->path, &file));
  TRY(stream_open(arena, &file, &stream));
  list->is_binary = detect_array_format(&file, stream) != ARRAY_NONE;
  if (list->is_binary) return read_binary(arena, &file, stream, list);
  source source = {.format = find_container_format(&file, stream), .file = file};
  if (source.format && list->read_source) {
    read_context context = {.arena = arena, .options = &(table_options){0}};
    TRY(source.format->open(
        &(open_request){.context = &context, .stream_arena = arena, .stream = stream}, &source));
    return list->read_source(arena, &source, list);
  }
  TRY(window_open(arena, file.name, stream, &window));
  return read_text(arena, &window, list);
}
