#include "ops/minibatch/center_groups.h"

#include "base/numbers.h"
#include "base/ordering.h"
#include "ops/minibatch/scored_index.h"

/* These values change results. */
enum { GROUPS_PER_ROOT_K = 3, GROUPING_ITERATIONS = 3 };

centrik_status center_groups_create(const grid_points *centers, int k, center_groups *groups) {
  const dataset *dataset = centers->dataset;
  int capacity = (int)min_int64((int64_t)(GROUPS_PER_ROOT_K * sqrt(k)), k);
  *groups = (center_groups){.centers = centers, .k = k, .capacity = capacity};
  ALLOCATE(dataset->arena, groups->mean_positions, capacity * dataset->column_count);
  ALLOCATE(dataset->arena, groups->labels, k);
  ALLOCATE(dataset->arena, groups->members, k);
  ALLOCATE(dataset->arena, groups->offsets, capacity + 1);
  groups->member_lists.targets = centers;
  TRY(replicated_create(dataset, (size_t)k * sizeof(int32_t), &groups->member_lists.items));
  TRY(replicated_create(dataset, (size_t)(capacity + 1) * sizeof(int32_t),
                        &groups->member_lists.offsets));
  return grid_points_create(dataset, capacity, &groups->means);
}

static centrik_status write_means(center_groups *groups) {
  return grid_points_write(&groups->means, groups->mean_positions, groups->count, 0, NULL);
}

/* Assigns each center to the nearest mean, and drops the empty groups. */
static centrik_status assign_centers(center_groups *groups, list_search *search) {
  int64_t *offsets = NULL;
  ALLOCATE(search->dataset->arena, offsets, groups->count + 1);
  for (int center = 0; center < groups->k; center++)
    search->queries[center] = (list_query_t){center, 0};
  TRY(search_lists(search, groups->centers, list_all_targets(&groups->means, groups->count),
                   groups->k));
  for (int center = 0; center < groups->k; center++)
    groups->labels[center] = search->matches[center].target;
  compute_label_offsets(groups->labels, NULL, groups->k, groups->count, offsets);
  for (int center = 0; center < groups->k; center++)
    groups->members[offsets[groups->labels[center]]++] = center;
  int count = 0;
  for (int group = 0; group < groups->count; group++) {
    if (offsets[group] > groups->offsets[count]) groups->offsets[++count] = (int32_t)offsets[group];
  }
  groups->count = count;
  return CENTRIK_OK;
}

/* Also renumbers groups->labels to the remaining groups. */
static void compute_means(center_groups *groups, const float *positions) {
  int64_t column_count = groups->centers->dataset->column_count;
  for (int group = 0; group < groups->count; group++) {
    float *restrict mean = groups->mean_positions + group * column_count;
    float fraction = 1 / (float)(groups->offsets[group + 1] - groups->offsets[group]);
    memset(mean, 0, (size_t)column_count * sizeof *mean);
    for (int i = groups->offsets[group]; i < groups->offsets[group + 1]; i++) {
      const float *position = positions + groups->members[i] * column_count;
      for (int64_t j = 0; j < column_count; j++) mean[j] += fraction * position[j];
      groups->labels[groups->members[i]] = group;
    }
  }
}

centrik_status center_groups_compute(center_groups *groups, list_search *search,
                                     const float *positions) {
  int64_t column_count = search->dataset->column_count;
  groups->count = groups->capacity;
  for (int64_t group = 0; group < groups->count; group++) {
    memcpy(groups->mean_positions + group * column_count,
           positions + group * groups->k / groups->count * column_count,
           (size_t)column_count * sizeof *positions);
  }
  TRY(write_means(groups));
  for (int i = 0; i < GROUPING_ITERATIONS; i++) {
    TRY_SCOPED(search->dataset->arena, assign_centers(groups, search));
    compute_means(groups, positions);
    TRY(write_means(groups));
  }
  candidate_lists *lists = &groups->member_lists;
  lists->count = groups->count;
  lists->length = (int)ceil_divide(groups->k, groups->count);
  TRY(replicated_write(lists->items, groups->members, (size_t)groups->k * sizeof(int32_t)));
  return replicated_write(lists->offsets, groups->offsets,
                          (size_t)(groups->count + 1) * sizeof(int32_t));
}

/* Sorts all groups by the distance of their means from that of `group`, which comes first. */
static void sort_groups(const center_groups *groups, const float *half_norms, int group,
                        scored_index *order) {
  int64_t column_count = groups->centers->dataset->column_count;
  const float *means = groups->mean_positions;
  for (int other = 0; other < groups->count; other++) {
    float dot = compute_position_dot(means + group * column_count, means + other * column_count,
                                     column_count);
    order[other] = (scored_index){other == group ? -INFINITY : half_norms[other] - dot, other};
  }
  sort_by_score(order, groups->count);
}

centrik_status list_group_surroundings(const center_groups *groups, int min_length,
                                       candidate_lists *lists) {
  const dataset *dataset = groups->centers->dataset;
  scored_index *order = NULL;
  float *half_norms = NULL;
  int32_t *items = NULL;
  int32_t *offsets = NULL;
  ALLOCATE(dataset->arena, order, groups->count);
  ALLOCATE(dataset->arena, half_norms, groups->count);
  ALLOCATE(dataset->arena, items, (int64_t)groups->count * min_length + groups->k);
  ALLOCATE(dataset->arena, offsets, groups->count + 1);
  for (int group = 0; group < groups->count; group++) {
    const float *mean = groups->mean_positions + group * dataset->column_count;
    half_norms[group] = compute_position_dot(mean, mean, dataset->column_count) / 2;
  }
  *lists = (candidate_lists){.targets = groups->centers, .count = groups->count};
  for (int group = 0; group < groups->count; group++) {
    int length = (int)max_int64(min_length, groups->offsets[group + 1] - groups->offsets[group]);
    lists->length = (int)max_int64(lists->length, length);
    offsets[group + 1] = offsets[group] + length;
    sort_groups(groups, half_norms, group, order);
    int end = offsets[group];
    for (const scored_index *next = order; end < offsets[group + 1]; next++) {
      for (int i = groups->offsets[next->index];
           i < groups->offsets[next->index + 1] && end < offsets[group + 1]; i++)
        items[end++] = groups->members[i];
    }
  }
  size_t item_bytes = (size_t)offsets[groups->count] * sizeof *items;
  size_t offset_bytes = (size_t)(groups->count + 1) * sizeof *offsets;
  TRY(replicated_create(dataset, item_bytes, &lists->items));
  TRY(replicated_create(dataset, offset_bytes, &lists->offsets));
  TRY(replicated_write(lists->items, items, item_bytes));
  return replicated_write(lists->offsets, offsets, offset_bytes);
}
