#include "cluster/kmeans/hartigan.h"

#include "base/numbers.h"
#include "base/vectorize.h"

#include <math.h>
#include <string.h>

/* Every constant in this file affects the search, so it changes results. The vector widths are
 * fixed, so that each sum has the same order on every processor. */
enum { LANES = 8, LABEL_MASK = HARTIGAN_MAX_CLUSTERS - 1 };

/* The cost of a step beyond its distances, in columns of one distance. */
enum { SCAN_OPERATIONS = 12, VISIT_OPERATIONS = 200, MOVE_OPERATIONS_PER_COLUMN = 48 };

#define MIN_REMAINING_WEIGHT 1e-6 /* the fraction of its cluster's weight that a row must leave */
#define MIN_MOVE_GAIN 1e-9        /* relative to the row's cost, so that ties do not cycle */

typedef float float_lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4)));
typedef int32_t int_lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4)));
typedef double double_lanes
    __attribute__((vector_size(HARTIGAN_COLUMN_MULTIPLE * sizeof(double)), aligned(8)));

#define ALWAYS_INLINE static inline __attribute__((always_inline))

static size_t get_center_value_count(const host_partition *partition) {
  return (size_t)partition->capacity * (size_t)partition->rows->stride;
}

centrik_status hartigan_create(arena *arena, const host_rows *rows, int capacity,
                               host_partition *created) {
  *created = (host_partition){.rows = rows, .capacity = (int)round_up(capacity, LANES)};
  ALLOCATE(arena, created->clusters, created->capacity);
  ALLOCATE(arena, created->center_weights, created->capacity);
  ALLOCATE(arena, created->row_states, rows->count);
  ALLOCATE(arena, created->active_rows, rows->count);
  ALLOCATE(arena, created->means, get_center_value_count(created));
  ALLOCATE(arena, created->centers, get_center_value_count(created));
  ALLOCATE(arena, created->pass_centers, get_center_value_count(created));
  return CENTRIK_OK;
}

void hartigan_copy(const host_partition *source, host_partition *destination) {
#define COPY_ARRAY(name, count)                                                                    \
  memcpy(destination->name, source->name, (size_t)(count) * sizeof *source->name)
  COPY_ARRAY(clusters, source->capacity);
  COPY_ARRAY(center_weights, source->capacity);
  COPY_ARRAY(row_states, source->rows->count);
  COPY_ARRAY(means, get_center_value_count(source));
  COPY_ARRAY(centers, get_center_value_count(source));
  COPY_ARRAY(pass_centers, get_center_value_count(source));
#undef COPY_ARRAY
  destination->k = source->k;
  destination->objective = source->objective;
}

ALWAYS_INLINE const float *get_row(const host_partition *partition, int row) {
  return partition->rows->values + (size_t)row * (size_t)partition->rows->stride;
}

ALWAYS_INLINE double *get_mean(const host_partition *partition, int cluster) {
  return partition->means + (size_t)cluster * (size_t)partition->rows->stride;
}

/* Returns the offset of a cluster's first value in `centers`. The next are LANES apart. */
ALWAYS_INLINE size_t get_center_offset(const host_partition *partition, int cluster) {
  size_t lane = (size_t)cluster % LANES;
  return ((size_t)cluster - lane) * (size_t)partition->rows->stride + lane;
}

/* Copies a cluster's mean and weight to the lanes. */
ALWAYS_INLINE void write_center(host_partition *partition, int cluster) {
  const double *mean = get_mean(partition, cluster);
  float *center = partition->centers + get_center_offset(partition, cluster);
  for (size_t j = 0; j < (size_t)partition->rows->column_count; j++)
    center[j * LANES] = (float)mean[j];
  partition->center_weights[cluster] = (float)partition->clusters[cluster].weight;
}

/* Makes an unused lane infinitely far from every row. */
static void disable_center(host_partition *partition, int cluster) {
  partition->centers[get_center_offset(partition, cluster)] = INFINITY;
  partition->center_weights[cluster] = 1;
}

ALWAYS_INLINE double compute_distance_to_mean(const host_partition *partition, int row,
                                              int cluster) {
  const float *values = get_row(partition, row);
  const double *mean = get_mean(partition, cluster);
  double_lanes sums = {0};
  for (int j = 0; j < partition->rows->stride; j += HARTIGAN_COLUMN_MULTIPLE) {
    double_lanes differences = {values[j], values[j + 1], values[j + 2], values[j + 3]};
    differences -= *(const double_lanes *)(mean + j);
    sums += differences * differences;
  }
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* Returns the cluster other than `excluded` that gains the least error with `row`, to about four
 * digits. Writes the squared distance to every center to `distances`. */
ALWAYS_INLINE int find_cheapest_cluster(const host_partition *partition, int row, int excluded,
                                        float *distances) {
  const float *values = get_row(partition, row);
  float weight = partition->rows->weights[row];
  int_lanes labels = {0, 1, 2, 3, 4, 5, 6, 7};
  int_lanes min_keys = (int_lanes){0} + INT32_MAX;
  for (int first = 0; first < partition->k; first += LANES, labels += (int32_t)LANES) {
    const float_lanes *columns =
        (const float_lanes *)(partition->centers + get_center_offset(partition, first));
    float_lanes even_sums = {0};
    float_lanes odd_sums = {0};
    for (int j = 0; j < partition->rows->column_count; j += 2) {
      float_lanes even = columns[j] - values[j];
      float_lanes odd = columns[j + 1] - values[j + 1];
      even_sums += even * even;
      odd_sums += odd * odd;
    }
    float_lanes sums = even_sums + odd_sums;
    float_lanes weights = *(const float_lanes *)(partition->center_weights + first);
    *(float_lanes *)(distances + first) = sums;
    /* Non-negative floats are in the order of their bits. */
    int_lanes keys = ((int_lanes)(sums * (weights / (weights + weight))) & ~LABEL_MASK) | labels;
    int_lanes is_lower = (keys < min_keys) & (labels != excluded);
    min_keys = (keys & is_lower) | (min_keys & ~is_lower);
  }
  int32_t min_key = INT32_MAX;
  for (int lane = 0; lane < LANES; lane++)
    min_key = min_keys[lane] < min_key ? min_keys[lane] : min_key;
  return min_key & LABEL_MASK;
}

double estimate_visit_operations(int64_t column_count, int k) {
  return (double)(round_up(k, LANES) * (column_count + 6) + VISIT_OPERATIONS);
}

static double get_visit_operations(const host_partition *partition) {
  return estimate_visit_operations(partition->rows->column_count, partition->k);
}

/* Returns the change of a cluster's error as it gains `weight`, which may be negative, at a squared
 * distance of 1 from its mean. */
ALWAYS_INLINE double get_error_factor(const host_cluster *cluster, double weight) {
  return weight * cluster->weight / (cluster->weight + weight);
}

/* Adds `row` to a cluster if `sign` is 1, and removes it if -1. `distance` is the squared distance
 * from the row to the mean. */
ALWAYS_INLINE void update_cluster(host_partition *partition, int label, int row, int sign,
                                  double distance) {
  host_cluster *cluster = &partition->clusters[label];
  const float *values = get_row(partition, row);
  double *mean = get_mean(partition, label);
  double weight = sign * (double)partition->rows->weights[row];
  double error_change = get_error_factor(cluster, weight) * distance;
  partition->objective += error_change;
  cluster->error += error_change;
  cluster->weight += weight;
  cluster->row_count += sign;
  cluster->is_changed = true;
  double step = weight / cluster->weight;
  for (int j = 0; j < partition->rows->stride; j += HARTIGAN_COLUMN_MULTIPLE) {
    double_lanes point = {values[j], values[j + 1], values[j + 2], values[j + 3]};
    *(double_lanes *)(mean + j) += (point - *(double_lanes *)(mean + j)) * step;
  }
  write_center(partition, label);
  partition->operations += VISIT_OPERATIONS + MOVE_OPERATIONS_PER_COLUMN * partition->rows->stride;
}

ALWAYS_INLINE bool can_leave_cluster(const host_partition *partition, int row) {
  const host_cluster *cluster = &partition->clusters[partition->row_states[row].label];
  return cluster->row_count > 1 &&
         partition->rows->weights[row] < cluster->weight * (1 - MIN_REMAINING_WEIGHT);
}

/* Swaps the row's two labels if that lowers the objective in double precision. */
ALWAYS_INLINE void move_if_better(host_partition *partition, int row, double removal_factor,
                                  double addition_factor) {
  row_state *state = &partition->row_states[row];
  int16_t source = state->label;
  int16_t target = state->second_label;
  double source_distance = compute_distance_to_mean(partition, row, source);
  double target_distance = compute_distance_to_mean(partition, row, target);
  if (addition_factor * target_distance >= removal_factor * source_distance * (1 - MIN_MOVE_GAIN))
    return;
  update_cluster(partition, source, row, -1, source_distance);
  update_cluster(partition, target, row, 1, target_distance);
  state->label = target;
  state->second_label = source;
}

/* Finds the row's second cluster, moves it there if that is better, and renews its expiry. */
ALWAYS_INLINE void visit_row(host_partition *partition, int row, float *distances) {
  row_state *state = &partition->row_states[row];
  int other = find_cheapest_cluster(partition, row, state->label, distances);
  const host_cluster *source = &partition->clusters[state->label];
  const host_cluster *target = &partition->clusters[other];
  state->second_label = (int16_t)other;
  state->distance = distances[state->label];
  state->second_distance = distances[other];
  state->expiry = source->path_length + target->path_length;
  if (!can_leave_cluster(partition, row)) return;
  double weight = partition->rows->weights[row];
  double removal_factor = source->weight / (source->weight - weight);
  double addition_factor = target->weight / (target->weight + weight);
  float margin = sqrtf((float)addition_factor * state->second_distance) -
                 sqrtf((float)removal_factor * state->distance);
  state->expiry += fabsf(margin);
  if (margin < 0) move_if_better(partition, row, removal_factor, addition_factor);
}

/* Adds each center's shift since the last call to its path length. */
ALWAYS_INLINE void add_shifts(host_partition *partition) {
  int column_count = partition->rows->column_count;
  for (int first = 0; first < partition->k; first += LANES) {
    size_t offset = get_center_offset(partition, first);
    const float_lanes *columns = (const float_lanes *)(partition->centers + offset);
    float_lanes *old_columns = (float_lanes *)(partition->pass_centers + offset);
    float_lanes sums = {0};
    for (int j = 0; j < column_count; j++) {
      sums += (columns[j] - old_columns[j]) * (columns[j] - old_columns[j]);
      old_columns[j] = columns[j];
    }
    for (int lane = 0; lane < LANES && first + lane < partition->k; lane++) {
      /* A lane that was disabled has no previous center. */
      if (sums[lane] < INFINITY) partition->clusters[first + lane].path_length += sqrtf(sums[lane]);
    }
  }
}

VECTORIZED static double visit_active_rows(host_partition *partition) {
  float distances[HARTIGAN_MAX_CLUSTERS];
  const host_cluster *clusters = partition->clusters;
  const row_state *states = partition->row_states;
  int *active_rows = partition->active_rows;
  int row_count = partition->rows->count;
  double initial_objective = partition->objective;
  int count = 0;
  add_shifts(partition);
  for (int row = 0; row < row_count; row++) {
    active_rows[count] = row;
    count +=
        clusters[states[row].label].path_length + clusters[states[row].second_label].path_length >
        states[row].expiry;
  }
  for (int i = 0; i < count; i++) visit_row(partition, active_rows[i], distances);
  partition->operations += count * get_visit_operations(partition) + row_count * SCAN_OPERATIONS;
  return initial_objective - partition->objective;
}

VECTORIZED static bool add_cluster(host_partition *partition, int row) {
  if (!can_leave_cluster(partition, row)) return false;
  row_state *states = partition->row_states;
  int16_t source = states[row].label;
  int16_t neighbor = states[row].second_label;
  int added = partition->k++;
  for (int i = 0; i < partition->rows->count; i++) {
    bool is_near = (states[i].label == source) | (states[i].label == neighbor) |
                   (states[i].second_label == source);
    states[i].expiry = is_near ? -1 : states[i].expiry;
  }
  partition->clusters[added] = (host_cluster){0};
  memset(get_mean(partition, added), 0, (size_t)partition->rows->stride * sizeof(double));
  update_cluster(partition, source, row, -1, compute_distance_to_mean(partition, row, source));
  update_cluster(partition, added, row, 1, 0);
  states[row] = (row_state){.expiry = -1, .label = (int16_t)added, .second_label = source};
  partition->operations += partition->rows->count * SCAN_OPERATIONS;
  return true;
}

/* Gives the last cluster the label `cluster`, which no row has. */
static void relabel_last_cluster(host_partition *partition, int cluster) {
  int last = --partition->k;
  size_t offset = get_center_offset(partition, cluster);
  size_t last_offset = get_center_offset(partition, last);
  for (int row = 0; row < partition->rows->count; row++) {
    row_state *state = &partition->row_states[row];
    if (state->second_label == cluster) {
      state->expiry = -1;
      state->second_label = state->label;
    }
    state->label = (int16_t)(state->label == last ? cluster : state->label);
    state->second_label = (int16_t)(state->second_label == last ? cluster : state->second_label);
  }
  partition->clusters[cluster] = partition->clusters[last];
  for (size_t j = 0; j < (size_t)partition->rows->column_count; j++) {
    get_mean(partition, cluster)[j] = get_mean(partition, last)[j];
    partition->pass_centers[offset + j * LANES] = partition->pass_centers[last_offset + j * LANES];
  }
  write_center(partition, cluster);
  disable_center(partition, last);
  partition->pass_centers[last_offset] = INFINITY;
}

VECTORIZED static void remove_cluster(host_partition *partition, int cluster) {
  float distances[HARTIGAN_MAX_CLUSTERS];
  partition->objective -= partition->clusters[cluster].error;
  for (int row = 0; row < partition->rows->count; row++) {
    row_state *state = &partition->row_states[row];
    if (state->label != cluster) continue;
    int target = find_cheapest_cluster(partition, row, cluster, distances);
    update_cluster(partition, target, row, 1, compute_distance_to_mean(partition, row, target));
    *state = (row_state){.expiry = -1, .label = (int16_t)target, .second_label = (int16_t)target};
  }
  partition->operations +=
      partition->clusters[cluster].row_count * get_visit_operations(partition) +
      2 * partition->rows->count * SCAN_OPERATIONS;
  relabel_last_cluster(partition, cluster);
}

VECTORIZED static void measure_rows(host_partition *partition) {
  host_cluster *clusters = partition->clusters;
  int measured_count = 0;
  for (int i = 0; i < partition->k; i++) clusters[i].utility = 0;
  for (int row = 0; row < partition->rows->count; row++) {
    row_state *state = &partition->row_states[row];
    if (clusters[state->label].is_changed | clusters[state->second_label].is_changed) {
      state->distance = (float)compute_distance_to_mean(partition, row, state->label);
      state->second_distance = (float)compute_distance_to_mean(partition, row, state->second_label);
      measured_count++;
    }
    clusters[state->label].utility +=
        (double)partition->rows->weights[row] * (state->second_distance - state->distance);
  }
  for (int i = 0; i < partition->k; i++) clusters[i].is_changed = false;
  partition->operations += 2.0 * partition->rows->count * SCAN_OPERATIONS +
                           measured_count * 6.0 * (partition->rows->stride + 8);
}

/* A cluster without rows keeps its mean. */
VECTORIZED static void recompute_clusters(host_partition *partition) {
  const host_rows *rows = partition->rows;
  host_cluster *clusters = partition->clusters;
  for (int i = 0; i < partition->k; i++)
    clusters[i] = (host_cluster){.path_length = clusters[i].path_length, .is_changed = true};
  for (int row = 0; row < rows->count; row++) {
    int label = partition->row_states[row].label;
    const float *values = get_row(partition, row);
    double *sum = get_mean(partition, label);
    double weight = rows->weights[row];
    if (clusters[label].row_count++ == 0) memset(sum, 0, (size_t)rows->stride * sizeof *sum);
    clusters[label].weight += weight;
    for (int j = 0; j < rows->stride; j += HARTIGAN_COLUMN_MULTIPLE) {
      double_lanes point = {values[j], values[j + 1], values[j + 2], values[j + 3]};
      *(double_lanes *)(sum + j) += point * weight;
    }
  }
  for (int i = 0; i < partition->k; i++) {
    for (int j = 0; clusters[i].row_count > 0 && j < rows->column_count; j++)
      get_mean(partition, i)[j] /= clusters[i].weight;
    write_center(partition, i);
  }
  partition->objective = 0;
  for (int row = 0; row < rows->count; row++) {
    int label = partition->row_states[row].label;
    double error = rows->weights[row] * compute_distance_to_mean(partition, row, label);
    clusters[label].error += error;
    partition->objective += error;
  }
  partition->operations += rows->count * 6.0 * (rows->stride + 8);
  measure_rows(partition);
}

VECTORIZED static void start_partition(host_partition *partition, const double *centers, int k) {
  float distances[HARTIGAN_MAX_CLUSTERS];
  size_t column_count = (size_t)partition->rows->column_count;
  partition->k = k;
  for (int i = k; i < partition->capacity; i++) disable_center(partition, i);
  for (int i = 0; i < k; i++) {
    /* With equal weights, the cheapest cluster is the nearest. */
    partition->clusters[i] = (host_cluster){.weight = 1};
    memcpy(get_mean(partition, i), centers + (size_t)i * column_count,
           column_count * sizeof *centers);
    write_center(partition, i);
  }
  memcpy(partition->pass_centers, partition->centers,
         get_center_value_count(partition) * sizeof(float));
  for (int row = 0; row < partition->rows->count; row++) {
    int16_t label = (int16_t)find_cheapest_cluster(partition, row, -1, distances);
    partition->row_states[row] = (row_state){.expiry = -1, .label = label, .second_label = label};
  }
  recompute_clusters(partition);
}

/* The shared library would export a VECTORIZED function that is not static. */

void hartigan_start(host_partition *partition, const double *centers, int k) {
  start_partition(partition, centers, k);
}

double hartigan_run_pass(host_partition *partition) {
  return visit_active_rows(partition);
}

bool hartigan_add_cluster(host_partition *partition, int row) {
  return add_cluster(partition, row);
}

void hartigan_remove_cluster(host_partition *partition, int cluster) {
  remove_cluster(partition, cluster);
}

void hartigan_measure(host_partition *partition) {
  measure_rows(partition);
}

void hartigan_recompute(host_partition *partition) {
  recompute_clusters(partition);
}
