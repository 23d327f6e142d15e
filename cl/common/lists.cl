// Row lists in a work-group's scratch memory, which compact scattered rows into full panels. `list`
// is an index below WORK_GROUP_LIST_COUNT. The order of a list differs between devices, so no
// result may depend on it.
#include "common/work_group.cl"

INLINE global int *list_get_storage(work_group_t *work_group, int list) {
  return work_group->lists + list * (MAX_CHUNK_ROWS + MAX_LANES);
}

// Collective: every work-item of the group must call it.
INLINE void list_clear(work_group_t *work_group, int list) {
  synchronize_group();
  if (LOCAL_ID == 0) work_group->shared->counts[list] = 0;
  synchronize_group();
}

// Reserves one entry for each set bit of `bits`, and returns the index of the first.
INLINE int list_reserve(work_group_t *work_group, int list, uint bits) {
  GROUP_SHARED int *count = &work_group->shared->counts[list];
#if IS_CPU_VARIANT
  return (*count += popcount(bits)) - popcount(bits);
#else
  return bits ? atomic_add(count, popcount(bits)) : 0;
#endif
}

#if defined(__AVX2__) && LANES == 8 && IS_CPU_VARIANT
// compress_table[bits] holds the indices of the set bits in ascending order, four bits each.
// ENTRIES_n lists the entries for all values of bits 0 to n; `high` has the indices of higher bits.
#define ENTRIES_0(high) high, (high) << 4
#define ENTRIES_1(high) ENTRIES_0(high), ENTRIES_0((high) << 4 | 1)
#define ENTRIES_2(high) ENTRIES_1(high), ENTRIES_1((high) << 4 | 2)
#define ENTRIES_3(high) ENTRIES_2(high), ENTRIES_2((high) << 4 | 3)
#define ENTRIES_4(high) ENTRIES_3(high), ENTRIES_3((high) << 4 | 4)
#define ENTRIES_5(high) ENTRIES_4(high), ENTRIES_4((high) << 4 | 5)
#define ENTRIES_6(high) ENTRIES_5(high), ENTRIES_5((high) << 4 | 6)
#define ENTRIES_7(high) ENTRIES_6(high), ENTRIES_6((high) << 4 | 7)
constant int compress_table[256] = {ENTRIES_7(0)};
#endif

// Stores the lanes of `values` that `bits` selects consecutively at `destination`, which must have
// capacity for a full vector.
INLINE void compress_lanes(int_v values, uint bits, global int *destination) {
#if defined(__AVX512F__) && LANES == 16 && IS_CPU_VARIANT
  store_v(__builtin_ia32_compresssi512_mask(values, values, bits), 0, destination);
#elif defined(__AVX2__) && LANES == 8 && IS_CPU_VARIANT
  store_v(__builtin_ia32_permvarsi256(values, (int8)compress_table[bits] >> 4 * LANE_INDICES), 0,
          destination);
#else
  int lanes[LANES];
  store_v(values, 0, lanes);
  FOR_EACH_SET_BIT(bits, lane) *destination++ = lanes[lane];
#endif
}

// compress_lanes on the ids of points [index, index + LANES).
INLINE void compress_point_ids(points_t points, int index, uint bits, global int *destination) {
#if defined(__AVX512F__) && LANES == 16 && IS_CPU_VARIANT
  const int *ids = (const int *)(ulong)(points.list + points.first + index);
  compress_lanes(points.list ? __builtin_ia32_loaddqusi512_mask(ids, (int_v)0, bits)
                             : LANE_INDICES + (points.first + index),
                 bits, destination);
#else
  if (IS_CPU_VARIANT && (!points.list || index + LANES <= points.count)) {
    int first = points.first + index;
    compress_lanes(points.list ? load_v(0, points.list + first) : LANE_INDICES + first, bits,
                   destination);
    return;
  }
  FOR_EACH_SET_BIT(bits, lane) *destination++ = get_point_id(points, index + lane);
#endif
}

// Appends the ids of those of rows [index, index + LANES) whose lane of `selected` is true.
INLINE void list_add(work_group_t *work_group, int list, points_t rows, int index,
                     mask_v selected) {
  uint bits = mask_to_bits(selected & get_active_lanes(rows, index));
  compress_point_ids(rows, index, bits,
                     list_get_storage(work_group, list) + list_reserve(work_group, list, bits));
}

// Whether another list_add could exceed MAX_CHUNK_ROWS entries.
INLINE bool list_is_full(work_group_t *work_group, int list) {
  return work_group->shared->counts[list] > MAX_CHUNK_ROWS - LANES;
}

// Returns the selection of `points` whose ids are in the list.
// Collective: every work-item of the group must call it.
INLINE points_t list_select(work_group_t *work_group, int list, points_t points) {
  synchronize_group();
  return select_points(points, list_get_storage(work_group, list),
                       work_group->shared->counts[list]);
}

// Returns the rows of the block whose ids are in the list.
// Collective: every work-item of the group must call it.
INLINE points_t list_select_rows(work_group_t *work_group, int list) {
  return list_select(work_group, list, work_group->rows);
}
