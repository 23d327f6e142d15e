#include "cluster/bounds/means/priced_lloyd.h"

#include "base/numbers.h"
#include "cluster/bounds/relocation.h"

/* The values from here to the functions change results. */
#define INTEGRAL_GAIN 0.5
#define PROPORTIONAL_GAIN 0.5
#define MAX_GAP_RATIO 4         /* of a cluster's mean gap to that of all rows */
#define MIN_RELOCATION_GAIN 0.5 /* in mean costs of a cluster */
enum { RELOCATION_PERIOD = 4, CENTERS_PER_RELOCATION = 8 };

typedef struct cluster_state {
  int64_t size;
  double gap_sum;
  double cost;
  double error; /* of the last iteration, as a price */
} cluster_state;

/* Returns the mean gap of all rows. */
static double sum_clusters(const alternation *search, const cheapest_centers *finder,
                           cluster_state *clusters) {
  double gap_sum = 0;
  for (int i = 0; i < search->k; i++) clusters[i] = (cluster_state){.error = clusters[i].error};
  for (int64_t row = 0; row < search->dataset->row_count; row++) {
    cluster_state *cluster = &clusters[search->assignment.labels[row]];
    cluster->size++;
    cluster->gap_sum += finder->gaps[row];
    cluster->cost += finder->costs[row];
  }
  for (int i = 0; i < search->k; i++) gap_sum += clusters[i].gap_sum;
  return gap_sum / (double)search->dataset->row_count;
}

/* A price change of a fraction of the mean gap moves about that fraction of a cluster's rows. */
static double get_error(const cluster_state *cluster, double mean_gap, int64_t bound) {
  double gap = cluster->size > 0 ? cluster->gap_sum / (double)cluster->size : mean_gap;
  return fmin(gap, MAX_GAP_RATIO * mean_gap) * (double)(cluster->size - bound) /
         (double)max_int64(max_int64(cluster->size, bound), 1);
}

/* A price stays above the sink's only for the maximum size, and below it only for the minimum. */
static void update_prices(alternation *search, cluster_state *clusters, double mean_gap) {
  const size_bounds *bounds = search->assignment.bounds;
  double *prices = search->centers.prices;
  double sink_price = prices[search->k];
  for (int i = 0; i < search->k; i++) {
    double base = prices[i] - PROPORTIONAL_GAIN * clusters[i].error;
    double max_error = get_error(&clusters[i], mean_gap, bounds->max_load);
    double min_error = get_error(&clusters[i], mean_gap, bounds->min_load);
    double gain = INTEGRAL_GAIN + PROPORTIONAL_GAIN;
    prices[i] = fmin(fmax(sink_price, base + gain * max_error), base + gain * min_error);
    clusters[i].error = prices[i] > sink_price ? max_error : prices[i] < sink_price ? min_error : 0;
  }
}

static centrik_status relocate_cheap_centers(alternation *search, const cluster_state *clusters) {
  center_values values;
  double min_gain = 0;
  TRY(center_values_create(search, &values));
  for (int i = 0; i < search->k; i++) {
    add_center_value(search, values, i, (double)clusters[i].size, clusters[i].cost,
                     clusters[i].gap_sum);
    min_gain += MIN_RELOCATION_GAIN * clusters[i].cost / search->k;
  }
  sort_center_values(search, values);
  int count = 0;
  while (count < ceil_divide(search->k, CENTERS_PER_RELOCATION) &&
         values.removal_losses[count].score + values.split_losses[count].score < -min_gain)
    count++;
  return relocate_centers(search, values, count, 0);
}

static centrik_status iterate(alternation *search, cheapest_centers *finder, partition *partition,
                              int iteration_count, int relocating_count) {
  center_set *centers = &search->centers;
  cluster_state *clusters = NULL;
  ALLOCATE(search->dataset->arena, clusters, search->k);
  for (int iteration = 1; iteration <= iteration_count; iteration++) {
    TRY(find_cheapest_centers(finder, centers->points, centers->prices, search->assignment.labels));
    TRY(partition_assign_labels(partition, finder->labels, centers->points, search->k));
    update_prices(search, clusters, sum_clusters(search, finder, clusters));
    if (iteration <= relocating_count && iteration % RELOCATION_PERIOD == 0)
      TRY_SCOPED(search->dataset->arena, relocate_cheap_centers(search, clusters));
    TRY(job_poll(search->dataset->execution->job));
  }
  return CENTRIK_OK;
}

centrik_status run_priced_lloyd(alternation *search, cheapest_centers *finder, partition *partition,
                                int iteration_count, int relocating_count) {
  TRY_SCOPED(search->dataset->arena,
             iterate(search, finder, partition, iteration_count, relocating_count));
  return CENTRIK_OK;
}
