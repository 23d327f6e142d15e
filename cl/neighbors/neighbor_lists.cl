// Each row's list of its nearest centers, sorted by canonical distance and then by center index.
#include "common/lanes.cl"

// The kernel parameters that NEIGHBOR_ARGUMENTS fills. Both arrays are [row][list_length].
#define NEIGHBOR_PARAMETERS                                                                        \
  global const real *center_values, int k, global int *neighbor_labels,                            \
      global real *neighbor_distances, int list_length

typedef struct {
  global int *labels; // -1 for an empty entry
  global real *distances;
  int length;
} neighbor_lists_t;

INLINE void clear_neighbors(neighbor_lists_t lists, long row) {
  for (long entry = row * lists.length; entry < (row + 1) * lists.length; entry++) {
    lists.labels[entry] = -1;
    lists.distances[entry] = INFINITY;
  }
}

// Inserts `center` at a finite `distance` and drops the last entry, unless `center` would follow
// that entry. Returns the distance of the list's last entry.
INLINE real insert_neighbor(neighbor_lists_t lists, long row, int center, real distance) {
  global int *labels = lists.labels + row * lists.length;
  global real *distances = lists.distances + row * lists.length;
  int index = lists.length;
  for (; index > 0; index--) {
    real previous = distances[index - 1];
    if (previous < distance || (previous == distance && labels[index - 1] < center)) break;
    if (index == lists.length) continue;
    labels[index] = labels[index - 1];
    distances[index] = previous;
  }
  if (index < lists.length) {
    labels[index] = center;
    distances[index] = distance;
  }
  return distances[lists.length - 1];
}
