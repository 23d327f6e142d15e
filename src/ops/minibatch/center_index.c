#include "ops/minibatch/center_index.h"

#include "base/numbers.h"
#include "ops/minibatch/center_groups.h"

#include <string.h>

/* These values change results. */
#define PROBED_CENTERS_PER_WIDTH 3.0
enum {
  MIN_SURROUNDINGS_WIDTH = 32,
  WIDTH_STEP = 8,
  MIN_INDEXED_CENTERS = 128,  /* fewer are all compared */
  SURROUNDINGS_PER_WIDTH = 8, /* the centers among which neighbors are selected */
  SAMPLE_ROWS = 256
};

enum { MAX_PROBE_QUERIES = 1 << 18 }; /* in one search, unless the batch is larger */

typedef struct center_index_internals {
  minibatch *batch;
  list_search search;
  grid_points centers;
  center_groups groups;
  int32_t *selected;       /* the groups that rows probe */
  int32_t *neighbor_lists; /* the index of each center's list */
  candidate_lists neighbors;
  int built_width;
} center_index_internals;

static bool is_exhaustive(const center_index *index, int width) {
  return index->k < MIN_INDEXED_CENTERS || 2 * width > index->k;
}

centrik_status center_index_create(minibatch *batch, int k, int min_width, int max_width,
                                   center_index *index) {
  const dataset *dataset = batch->grid->dataset;
  center_index_internals *internals = NULL;
  ALLOCATE(dataset->arena, internals, 1);
  internals->batch = batch;
  *index = (center_index){k, min_width, min_width, max_width, internals};
  int capacity = (int)max_int64(max_int64(k, batch->capacity),
                                min_int64(8 * (int64_t)batch->capacity, MAX_PROBE_QUERIES));
  TRY(list_search_create(dataset, capacity, k, &internals->search));
  TRY(grid_points_create(dataset, k, &internals->centers));
  TRY(center_groups_create(&internals->centers, k, &internals->groups));
  ALLOCATE(dataset->arena, internals->selected, capacity);
  ALLOCATE(dataset->arena, internals->neighbor_lists, k);
  internals->neighbors = (candidate_lists){.targets = &internals->centers, .count = k};
  size_t item_count = (size_t)k * (size_t)min_int64(max_width, k / 2 + 1);
  return replicated_create(dataset, item_count * sizeof(int32_t), &internals->neighbors.items);
}

centrik_status center_index_set_centers(center_index *index, const float *positions) {
  const center_index_internals *internals = index->internals;
  return grid_points_write(&internals->centers, positions, index->k,
                           internals->batch->grid->center_norm, NULL);
}

/* Sets the first `count` queries to these centers, and *lists to their candidate neighbors, of
 * which they need `width`. The data set's arena owns the lists. */
static centrik_status query_surroundings(const center_index *index, const int32_t *centers,
                                         int count, int width, candidate_lists *lists) {
  const center_index_internals *internals = index->internals;
  const center_groups *groups = &internals->groups;
  int64_t length = SURROUNDINGS_PER_WIDTH * max_int64(width, index->k / groups->capacity);
  bool uses_groups = !is_exhaustive(index, internals->built_width) && length < index->k;
  for (int i = 0; i < count; i++) {
    internals->search.queries[i] =
        (list_query_t){centers[i], uses_groups ? groups->labels[centers[i]] : 0};
  }
  *lists = list_all_targets(&internals->centers, index->k);
  return uses_groups ? list_group_surroundings(groups, (int)length, lists) : CENTRIK_OK;
}

/* The lists are in the order of the groups, so that consecutive ones share cached centers. */
static centrik_status build_neighbor_lists(center_index *index) {
  center_index_internals *internals = index->internals;
  const int32_t *members = internals->groups.members;
  candidate_lists surroundings;
  TRY(query_surroundings(index, members, index->k, index->width, &surroundings));
  for (int i = 0; i < index->k; i++) internals->neighbor_lists[members[i]] = i;
  internals->neighbors.length = index->width;
  return select_nearest_lists(&internals->search, &internals->centers, surroundings, index->k,
                              index->width, internals->neighbors.items);
}

centrik_status center_index_build(center_index *index, const float *positions,
                                  bool with_neighbors) {
  center_index_internals *internals = index->internals;
  internals->built_width = index->width =
      (int)clamp_int64(index->width, index->min_width, index->max_width);
  TRY(center_index_set_centers(index, positions));
  if (is_exhaustive(index, index->width)) return CENTRIK_OK;
  TRY(center_groups_compute(&internals->groups, &internals->search, positions));
  if (with_neighbors) TRY_SCOPED(internals->search.dataset->arena, build_neighbor_lists(index));
  return CENTRIK_OK;
}

/* Returns the match of the union of two disjoint lists. */
static list_match_t merge_matches(list_match_t first, list_match_t second) {
  list_match_t nearer = second.cost < first.cost ? second : first;
  unsigned farther_cost = second.cost < first.cost ? first.cost : second.cost;
  if (farther_cost < nearer.second_cost) nearer.second_cost = farther_cost;
  return nearer;
}

/* Searches the members of the probe_count nearest groups for items [first, first + count). */
static centrik_status probe_groups(center_index_internals *internals, int first, int count,
                                   int probe_count) {
  const minibatch *batch = internals->batch;
  const center_groups *groups = &internals->groups;
  list_search *search = &internals->search;
  for (int i = 0; i < count; i++)
    search->queries[i] = (list_query_t){batch->items[first + i].slot, 0};
  TRY(select_nearest(search, &batch->points, list_all_targets(&groups->means, groups->count), count,
                     probe_count, internals->selected));
  for (int i = 0, query = 0; i < count; i++) {
    for (int probe = 0; probe < probe_count; probe++, query++)
      search->queries[query] =
          (list_query_t){batch->items[first + i].slot, internals->selected[query]};
  }
  TRY(search_lists(search, &batch->points, groups->member_lists, count * probe_count));
  const list_match_t *matches = search->matches;
  for (int i = 0; i < count; i++) {
    list_match_t match = *matches++;
    for (int probe = 1; probe < probe_count; probe++) match = merge_matches(match, *matches++);
    batch->matches[first + i] = match;
  }
  return CENTRIK_OK;
}

static int get_probe_count(const center_index *index) {
  int group_count = index->internals->groups.count;
  double fraction = PROBED_CENTERS_PER_WIDTH * index->internals->built_width / index->k;
  return (int)min_int64(max_int64((int64_t)(fraction * group_count + 0.5), 2), group_count);
}

/* Returns whether comparing a row with all centers costs no more than probing would. */
static bool is_probing_exhaustive(const center_index *index) {
  int64_t group_count = index->internals->groups.count;
  return 4 * (group_count + (int64_t)get_probe_count(index) * index->k / group_count) >
         3 * (int64_t)index->k;
}

centrik_status center_index_search(center_index *index, const int32_t *labels) {
  center_index_internals *internals = index->internals;
  const minibatch *batch = internals->batch;
  list_search *search = &internals->search;
  bool uses_all =
      is_exhaustive(index, internals->built_width) || (!labels && is_probing_exhaustive(index));
  if (!uses_all && !labels) {
    int probe_count = get_probe_count(index);
    int chunk_items = search->capacity / probe_count;
    for (int first = 0; first < batch->count; first += chunk_items)
      TRY(probe_groups(internals, first, (int)min_int64(chunk_items, batch->count - first),
                       probe_count));
    return CENTRIK_OK;
  }
  for (int i = 0; i < batch->count; i++) {
    batch_item item = batch->items[i];
    search->queries[i] =
        (list_query_t){item.slot, uses_all ? 0 : internals->neighbor_lists[labels[item.row]]};
  }
  TRY(search_lists(search, &batch->points,
                   uses_all ? list_all_targets(&internals->centers, index->k)
                            : internals->neighbors,
                   batch->count));
  memcpy(batch->matches, search->matches, (size_t)batch->count * sizeof *batch->matches);
  return CENTRIK_OK;
}

static bool is_sampled(const minibatch *batch, int item, int64_t sample_index) {
  int64_t window = batch->items[item].row / batch->window_rows;
  return (window + sample_index) % ceil_divide(batch->window_count, SAMPLE_ROWS) == 0;
}

centrik_status center_index_adapt_width(center_index *index, int64_t sample_index,
                                        double target_excess) {
  center_index_internals *internals = index->internals;
  const minibatch *batch = internals->batch;
  list_search *search = &internals->search;
  if (is_exhaustive(index, internals->built_width)) return CENTRIK_OK;
  int count = 0;
  for (int i = 0; i < batch->count; i++) {
    if (is_sampled(batch, i, sample_index))
      search->queries[count++] = (list_query_t){batch->items[i].slot, 0};
  }
  TRY(search_lists(search, &batch->points, list_all_targets(&internals->centers, index->k), count));
  int64_t costs[2] = {0}; /* of the matches, and of the nearest centers */
  for (int i = 0, query = 0; i < batch->count; i++) {
    if (!is_sampled(batch, i, sample_index)) continue;
    costs[0] += (int64_t)batch->items[i].weight * batch->matches[i].cost;
    costs[1] += (int64_t)batch->items[i].weight * search->matches[query++].cost;
  }
  TRY(comm_allreduce_sum(search->dataset->execution->communicator, costs, COUNT_OF(costs)));
  double excess = (double)(costs[0] - costs[1]) / (double)(costs[1] + 1);
  /* The excess falls about as the square of the width. A sample with few misses is noisy, so the
   * width falls more slowly than it rises. */
  double factor = fmin(fmax(sqrt(excess / target_excess), 0.75), 2);
  index->width = (int)(internals->built_width * factor / WIDTH_STEP + 0.5) * WIDTH_STEP;
  return CENTRIK_OK;
}

static centrik_status select_nearest_centers(center_index *index, const int32_t *centers, int count,
                                             int32_t *nearest) {
  center_index_internals *internals = index->internals;
  candidate_lists surroundings;
  TRY(query_surroundings(index, centers, count, MIN_SURROUNDINGS_WIDTH, &surroundings));
  return select_nearest(&internals->search, &internals->centers, surroundings, count,
                        NEAREST_CENTER_COUNT, nearest);
}

centrik_status center_index_find_nearest(center_index *index, const int32_t *centers, int count,
                                         int32_t *nearest) {
  TRY_SCOPED(index->internals->search.dataset->arena,
             select_nearest_centers(index, centers, count, nearest));
  return CENTRIK_OK;
}
