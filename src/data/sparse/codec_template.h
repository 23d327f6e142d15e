/* Defines the sparse_codec CODEC_NAME for the types `real` and `mask_t`. */
#include "data/sparse/codec.h"

#include "base/sparse_matrix.h"

#include <string.h>
#include <tgmath.h>

#include "distance/sparse/packed_rows.h"

enum { ENTRIES_PER_ROW_RECORD = sizeof(sparse_row_t) / sizeof(sparse_entry_t) };

static double pack_rows(int operator_id, transformed_rows rows, void *buffer) {
  const centrik_matrix *matrix = rows.matrix;
  const int64_t *offsets = matrix->row_offsets;
  const double *values = rows.values;
  real max_norm = 0;
  for (int64_t row = rows.first; row < rows.first + rows.count; row++) {
    sparse_row_t record = {matrix->rows * ENTRIES_PER_ROW_RECORD + offsets[row] - offsets[0],
                           offsets[row + 1] - offsets[row],
                           {0, 0}};
    sparse_entry_t *entries = (sparse_entry_t *)buffer + record.first_entry;
    for (int64_t i = 0; i < record.entry_count; i++) {
      real value = (real)*values++;
      entries[i] = (sparse_entry_t){value, matrix->column_indices[offsets[row] + i]};
      // NOLINTNEXTLINE(bugprone-branch-clone): L1_OVERLAP of a value with itself
      ADD_COMPENSATED_OVERLAP(operator_id, real, record.norm.high, record.norm.low, value, value);
    }
    NORMALIZE_SUM(real, record.norm.high, record.norm.low);
    ((sparse_row_t *)buffer)[row] = record;
    max_norm = MAX(record.norm.high, max_norm);
  }
  return max_norm;
}

static size_t gather_rows(const void *source, row_selection rows, void *buffer) {
  int64_t end = rows.count * ENTRIES_PER_ROW_RECORD;
  for (int64_t i = 0; i < rows.count; i++) {
    sparse_point_t point =
        get_sparse_point(source, rows.list ? rows.list[rows.first + i] : rows.first + i);
    if (buffer) {
      ((sparse_row_t *)buffer)[i] = (sparse_row_t){end, point.entry_count, point.norm};
      memcpy((sparse_entry_t *)buffer + end, point.entries,
             (size_t)point.entry_count * sizeof *point.entries);
    }
    end += point.entry_count;
  }
  if (buffer) memset((sparse_entry_t *)buffer + end, 0, PADDING_ENTRIES * sizeof(sparse_entry_t));
  return (size_t)(end + PADDING_ENTRIES) * sizeof(sparse_entry_t);
}

/* finalize_sparse_distances of cl/distance/sparse/distances.cl. */
static real finalize_distance(int operator_id, real difference, real norm_sum) {
  if (operator_id != OPERATOR_JACCARD) return difference;
  return difference / MAX((norm_sum + difference) / 2, (real)1);
}

static double compare_rows(int operator_id, const void *buffer, int64_t row, int64_t other_row) {
  sparse_point_t point = get_sparse_point(buffer, row);
  sparse_point_t other = get_sparse_point(buffer, other_row);
  return finalize_distance(operator_id, sum_sparse_differences(operator_id, &point, &other),
                           point.norm.high + other.norm.high);
}

/* Returns the overlap of dense points, and stores its compensated value in *sum. */
static real compute_overlap(int operator_id, const double *point, const double *other,
                            int64_t column_count, compensated_sum_t *sum) {
  real overlap = 0;
  *sum = (compensated_sum_t){0, 0};
  for (int64_t j = 0; j < column_count; j++) {
    if (point[j] == 0) continue;
    real a = (real)point[j];
    real b = (real)other[j];
    overlap = ADD_OVERLAP(operator_id, real, overlap, a, b);
    ADD_COMPENSATED_OVERLAP(operator_id, real, sum->high, sum->low, a, b);
  }
  return overlap;
}

static compensated_sum_t compute_norm(int operator_id, const double *point, int64_t column_count) {
  compensated_sum_t norm;
  compute_overlap(operator_id, point, point, column_count, &norm);
  NORMALIZE_SUM(real, norm.high, norm.low);
  return norm;
}

static double compare_points(int operator_id, const double *point, const double *other,
                             int64_t column_count) {
  compensated_sum_t norm = compute_norm(operator_id, point, column_count);
  compensated_sum_t other_norm = compute_norm(operator_id, other, column_count);
  compensated_sum_t compensated;
  real overlap = compute_overlap(operator_id, point, other, column_count, &compensated);
  real norm_sum = norm.high + other_norm.high;
  real difference = SUBTRACT_OVERLAP(norm_sum, overlap);
  if (HAS_CANCELLED(norm_sum, difference))
    difference =
        subtract_compensated_overlap(&norm, &other_norm, compensated.high, compensated.low);
  return finalize_distance(operator_id, difference, norm_sum);
}

const sparse_codec CODEC_NAME = {.row_bytes = sizeof(sparse_row_t),
                                 .entry_bytes = sizeof(sparse_entry_t),
                                 .pack_rows = pack_rows,
                                 .gather_rows = gather_rows,
                                 .compare_rows = compare_rows,
                                 .compare_points = compare_points};
