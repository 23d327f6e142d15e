/* The transformed rows of a sparse matrix, packed as kernels read them. */
#ifndef CENTRIK_DATA_SPARSE_SPARSE_ROWS_H
#define CENTRIK_DATA_SPARSE_SPARSE_ROWS_H

#include "data/input/convert.h"
#include "data/sparse/codec.h"

/* The statistics of a subset are those of its parent. */
typedef struct sparse_rows {
  const sparse_codec *codec;
  int64_t mean_entry_count; /* of a row, rounded up */
  int64_t max_entry_count;
  double max_norm;    /* see cl/distance/sparse/packed_rows.h */
  const void *buffer; /* NULL before sparse_rows_pack */
} sparse_rows;

/* Creates the description of a sparse `matrix`, owned by `arena`. */
centrik_status sparse_rows_create(arena *arena, const centrik_matrix *matrix,
                                  centrik_type precision, sparse_rows **created);

/* Sets rows->buffer, which job->arena owns, and rows->max_norm, and extends *range. Each value gets
 * the bits that transform_points gives it in a dense row. `transform` must not be affine. */
centrik_status sparse_rows_pack(sparse_rows *rows, job *job, const centrik_matrix *matrix,
                                const transform *transform, int operator_id, value_range *range);

/* Returns the size of a buffer of the selected rows, and writes it unless `buffer` is NULL. */
static inline size_t gather_sparse_rows(const sparse_rows *rows, row_selection selection,
                                        void *buffer) {
  return rows->codec->gather_rows(rows->buffer, selection, buffer);
}

/* Sets *buffer to such a buffer, which `arena` owns, and *bytes to its size. */
centrik_status copy_sparse_rows(const sparse_rows *rows, row_selection selection, arena *arena,
                                const void **buffer, size_t *bytes);

/* Returns the bytes that a row of entry_count entries takes in a buffer. */
static inline int64_t get_sparse_row_bytes(const sparse_rows *rows, int64_t entry_count) {
  return (int64_t)rows->codec->row_bytes + entry_count * (int64_t)rows->codec->entry_bytes;
}

#endif
