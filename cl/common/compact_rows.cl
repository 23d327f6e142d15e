// Expands float16, bfloat16, uint8 and int8 rows to the points that the host computes from them,
// bit for bit. Values that are not finite are rejected on the host, and are undefined here.
//
// EXPANDS_ROWS     1 if block_values holds compact rows; launch.offset and launch.stride then count
//                  their elements
// TRANSFORMS_ROWS  1 to apply the table's steps in double precision, which the device must have
#include "common/expansion_table.h"
#include "common/points.cl"

#ifndef EXPANDS_ROWS
#define EXPANDS_ROWS 0
#endif

#if EXPANDS_ROWS
typedef PASTE(float, LANES) float_v;
#define as_float_v PASTE(as_float, LANES)
#define as_int_v PASTE(as_int, LANES)
#define to_float_v(values) CONVERT_LANES(float, values)

typedef struct {
  global const uchar *bytes; // of row 0
  long stride;               // in bytes
  int element_size;
  int column_count;
  expansion_table_t table;
  global const ulong *table_values; // the doubles after the table's header
} compact_rows_t;

INLINE compact_rows_t open_compact_rows(global const void *block_values, launch_t launch,
                                        global const expansion_table_t *table) {
  compact_rows_t rows;
  rows.table = *table;
  rows.table_values = WORDS_AFTER(table);
  rows.element_size = table->element_type <= ELEMENT_BFLOAT16 ? 2 : 1;
  rows.bytes = (global const uchar *)block_values + launch.offset * rows.element_size;
  rows.stride = launch.stride * rows.element_size;
  rows.column_count = launch.column_count;
  return rows;
}

// Loads `count` <= LANES elements, zero-extended, and fills the other lanes with 0.
INLINE int_v load_elements(global const uchar *bytes, int element_size, int count) {
  global const ushort *words = (global const ushort *)bytes;
  if (count == LANES)
    return element_size == 1 ? to_int_v(load_v(0, bytes)) : to_int_v(load_v(0, words));
  int lanes[LANES];
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    lanes[lane] = lane >= count ? 0 : element_size == 1 ? bytes[lane] : words[lane];
  return load_v(0, lanes);
}

// No step has a subnormal operand, which some devices would flush.
INLINE float_v decode_elements(int element_type, int_v elements) {
  if (element_type == ELEMENT_UINT8) return to_float_v(elements);
  if (element_type == ELEMENT_INT8) return to_float_v((elements ^ 0x80) - 0x80);
  if (element_type == ELEMENT_BFLOAT16) return as_float_v(elements << 16);
  int_v magnitude = elements & 0x7FFF;
  int_v normal = (magnitude << 13) + ((127 - 15) << 23);
  int_v subnormal = as_int_v(to_float_v(magnitude) * 0x1p-24f);
  return as_float_v((magnitude < 0x0400 ? subnormal : normal) | (elements & 0x8000) << 16);
}

#if TRANSFORMS_ROWS
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef PASTE(double, LANES) double_v;
#define to_double_v(values) CONVERT_LANES(double, values)

// A conversion might flush the subnormal floats, which only bfloat16 has.
INLINE double_v widen_floats(int element_type, float_v values) {
  if (element_type != ELEMENT_BFLOAT16) return to_double_v(values);
  int_v bits = as_int_v(values), magnitude = bits & INT_MAX;
  double_v subnormal = to_double_v(magnitude) * 0x1p-149;
  subnormal = to_long_v(bits) < 0 ? -subnormal : subnormal;
  return to_long_v(magnitude) < 1 << 23 ? subnormal : to_double_v(values);
}

// The same as round_to_grid in src/data/input/transform.h.
INLINE double_v round_to_grid(double_v values, double grid) {
  double offset = grid * 0x1p52;
  double_v magnitudes = MAX(values, -values), rounded = (magnitudes + offset) - offset;
  return magnitudes < offset ? (PASTE(as_long, LANES)(values) < 0 ? -rounded : rounded) : values;
}

INLINE real_v transform_values(const compact_rows_t *rows, float_v floats, int row, int column) {
  global const double *parameters = (global const double *)rows->table_values;
  double_v values = widen_floats(rows->table.element_type, floats);
  if (rows->table.is_affine) {
    int padded_count = rows->column_count + MAX_LANES;
    values =
        (values - load_v(0, parameters + column)) * load_v(0, parameters + padded_count + column);
    parameters += 2 * padded_count;
  }
  if (rows->table.is_normalized) values = values / parameters[2L * row] * parameters[2L * row + 1];
  values *= as_double(rows->table.power_of_two);
  if (!rows->table.grid) return to_real_v(values);
#if REAL_BITS == 32
  // Rounds to a float without forming a subnormal one.
  values = MAX(values, -values) < FLT_MIN ? round_to_grid(values, 0x1p-149)
                                          : to_double_v(to_float_v(values));
#endif
  return to_real_v(round_to_grid(values, as_double(rows->table.grid)));
}
#endif

// Writes `count` <= LANES values of `row`, from `column` on, to the same columns of `point`.
INLINE void expand_columns(const compact_rows_t *rows, int row, int column, int count,
                           global real *point) {
  global const uchar *bytes = rows->bytes + row * rows->stride + column * rows->element_size;
  float_v floats =
      decode_elements(rows->table.element_type, load_elements(bytes, rows->element_size, count));
  if (rows->table.is_boolean) floats = (as_int_v(floats) & INT_MAX) != 0 ? (float_v)1 : (float_v)0;
#if TRANSFORMS_ROWS
  real_v values = transform_values(rows, floats, row, column);
#else
  real_v values = floats;
#endif
  if (count == LANES) {
    store_v(values, 0, point + column);
    return;
  }
  real lanes[LANES];
  store_v(values, 0, lanes);
  UNROLL
  for (int lane = 0; lane < LANES; lane++) {
    if (lane < count) point[column + lane] = lanes[lane];
  }
}

// Writes value_count values from the start of `row` on. item_count work-items share the work, and
// this is number item_index of them.
INLINE void expand_values(const compact_rows_t *rows, int row, int value_count, int item_index,
                          int item_count, global real *point) {
  int column = item_index * LANES;
  for (; column + LANES <= value_count; column += item_count * LANES)
    expand_columns(rows, row, column, LANES, point);
  if (column >= value_count) return;
  // A whole vector that overlaps the previous one is faster than a partial one.
  if (IS_CPU_VARIANT && value_count > LANES) {
    expand_columns(rows, row, value_count - LANES, LANES, point);
  } else {
    expand_columns(rows, row, column, value_count - column, point);
  }
}

INLINE void prefetch_compact_row(const compact_rows_t *rows, int row) {
  global const uchar *bytes = rows->bytes + row * rows->stride;
  int byte_count = min(rows->column_count * rows->element_size, 512);
  _Pragma("nounroll") for (int offset = 0; offset < byte_count; offset += 64)
      prefetch_line(bytes + offset);
  prefetch_line(bytes + byte_count - 1);
}

// Writes the rows that `selection` names to consecutive points of `destination`. In the GPU
// variant, adjacent work-items share a row. Kernels of the CPU variant have too many calls of it
// to inline, but with a call Oclgrind, whose target is SPIR, rejects an LLVM intrinsic.
#if IS_CPU_VARIANT && !defined(__SPIR__)
#define EXPANSION_LINKAGE static __attribute__((noinline))
#else
#define EXPANSION_LINKAGE INLINE
#endif
EXPANSION_LINKAGE void expand_selection(compact_rows_t rows, points_t selection, int local_id,
                                        global real *destination) {
  enum { ROW_ITEMS = GROUP_SIZE < 8 ? GROUP_SIZE : 8, PREFETCH_ROWS = 8 };
  int column_count = rows.column_count;
  // Narrow rows fill the vectors only as one long row.
  bool is_flat = !selection.list && !rows.table.is_affine && !rows.table.is_normalized &&
                 rows.stride == column_count * rows.element_size && column_count < 8 * LANES;
  int row_count = is_flat ? 1 : selection.count;
  int item_count = is_flat ? GROUP_SIZE : ROW_ITEMS;
  for (int index = 0; selection.list && index < min(row_count, (int)PREFETCH_ROWS); index++)
    prefetch_compact_row(&rows, get_point_id(selection, index));
  for (int index = local_id / item_count; index < row_count; index += GROUP_SIZE / item_count) {
    if (selection.list && index + PREFETCH_ROWS < row_count)
      prefetch_compact_row(&rows, get_point_id(selection, index + PREFETCH_ROWS));
    expand_values(&rows, get_point_id(selection, index),
                  is_flat ? selection.count * column_count : column_count, local_id % item_count,
                  item_count, destination + (long)index * column_count);
  }
}
#endif
