/* The host's operations on packed rows (cl/distance/sparse/packed_rows.h), in one precision. */
#ifndef CENTRIK_DATA_SPARSE_CODEC_H
#define CENTRIK_DATA_SPARSE_CODEC_H

#include "centrik.h"

/* Rows [first, first + count) of a buffer or, unless `list` is NULL, list[first] and so on. */
typedef struct row_selection {
  const int64_t *list;
  int64_t first;
  int64_t count;
} row_selection;

/* Consecutive rows of a matrix, with their transformed values. */
typedef struct transformed_rows {
  const centrik_matrix *matrix;
  int64_t first;
  int64_t count;
  const double *values; /* from the first entry of row `first` */
} transformed_rows;

typedef struct sparse_codec {
  size_t row_bytes;
  size_t entry_bytes;
  /* Writes `rows` to the buffer of their whole matrix, and returns their largest norm. */
  double (*pack_rows)(int operator_id, transformed_rows rows, void *buffer);
  /* Returns the size of a buffer of the selected rows, and writes it unless `buffer` is NULL. */
  size_t (*gather_rows)(const void *source, row_selection rows, void *buffer);
  /* Each returns the canonical reduced distance: of two rows of a buffer, or of dense points. */
  double (*compare_rows)(int operator_id, const void *buffer, int64_t row, int64_t other_row);
  double (*compare_points)(int operator_id, const double *point, const double *other,
                           int64_t column_count);
} sparse_codec;

extern const sparse_codec float32_codec, float64_codec;

#endif
