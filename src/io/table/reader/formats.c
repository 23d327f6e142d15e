#include "io/table/reader/formats.h"

#include "base/numbers.h"
#include "io/parquet/parquet.h"
#include "io/table/reader/signatures.h"

extern const table_format array_table_format, csv_table_format, npz_table_format,
    safetensors_table_format;
extern const table_format arff_table_format, ply_table_format, tsplib_table_format,
    word2vec_table_format;
extern const table_format libsvm_table_format, matrix_market_table_format;

/* Probed in order. A file that matches none, and has no known signature, is delimited text. */
static const table_format *const formats[] = {&array_table_format, &npz_table_format,
                                              &safetensors_table_format, &ply_table_format,
                                              &parquet_table_format};

/* Probed next, unless an option states that the file is delimited text. */
static const table_format *const text_formats[] = {&matrix_market_table_format,
                                                   &libsvm_table_format, &arff_table_format,
                                                   &tsplib_table_format, &word2vec_table_format};

static centrik_status select_format(const read_context *context, const stream *stream,
                                    source *source) {
  source->format = context->options->format;
  for (int i = 0; !source->format && i < COUNT_OF(formats); i++) {
    if (formats[i]->probe(&source->file, stream)) source->format = formats[i];
  }
  bool is_delimited = context->options->delimiter || context->options->has_skip_lines;
  for (int i = 0; !source->format && !is_delimited && i < COUNT_OF(text_formats); i++) {
    if (text_formats[i]->probe(&source->file, stream)) source->format = text_formats[i];
  }
  if (source->format) return CENTRIK_OK;
  const char *description = identify_binary_format(stream_peek(stream));
  if (!description && !is_delimited) description = identify_text_format(stream_peek(stream));
  if (description) {
    return FAIL_DATA(
        context, "%s is %s; give CSV, .npy or another supported format, plain or with gzip or zstd",
        source->file.name, description);
  }
  source->format = &csv_table_format;
  return CENTRIK_OK;
}

centrik_status detect_format(const read_context *context, const stream *stream, source *source) {
  TRY(select_format(context, stream, source));
  if (!context->options->array || source->format->has_named_arrays) return CENTRIK_OK;
  return FAIL_OPTION(context,
                     IO_OPTION_ARRAY " applies to dense .npz and .safetensors files, not to %s",
                     source->file.name);
}
