#include "cluster/bounds/medoids/ruin_recreate.h"

#include "base/math/elementary.h"
#include "cluster/bounds/medoids/recreate.h"
#include "cluster/bounds/medoids/ruin.h"

/* These values change results. Temperatures and gains are in mean costs of a
 * row. */
#define START_TEMPERATURE 0.7
#define END_TEMPERATURE 0.025
#define RECENTERING_GAIN 1.0  /* a step that needs more is rejected without recentering */
#define VIOLATED_FRACTION 0.1 /* of the clusters, that the penalty aims for at the start */
#define VIOLATION_OFFSET 0.25 /* in mean demands; it is added to each cluster's violation */
#define SETTLING_START 0.85   /* the fraction of a cycle from which k and the bounds are enforced */
#define PENALTY_RATE 1.002    /* for each step */
#define MAX_PENALTY_RATIO 0x1p30

enum {
  MAX_COUNT_DEVIATION = 4, /* of the open clusters from k */
  CLUSTERS_PER_DEVIATION = 20,
  STEPS_PER_REPORT = 1 << 14
};

static double get_energy(const annealer *annealer) {
  const packing *packing = &annealer->packing;
  return packing->cost + get_penalty(annealer, packing->violation, packing->violated_count) +
         annealer->opening_price * (packing->open_count - annealer->problem->k);
}

static void undo_step(annealer *annealer) {
  packing *packing = &annealer->packing;
  const changed_row *rows = annealer->changed_rows;
  bool has_new_sites = annealer->changed_site_count > 0;
  for (int i = 0; i < annealer->changed_row_count; i++) {
    if (has_new_sites || packing->rows[rows[i].row].cluster != rows[i].old_cluster)
      packing_unassign(packing, rows[i].row);
  }
  for (int i = annealer->changed_site_count - 1; i >= 0; i--)
    packing_set_site(packing, annealer->changed_sites[i].cluster,
                     annealer->changed_sites[i].old_site);
  for (int i = 0; i < annealer->changed_row_count; i++) {
    if (packing->rows[rows[i].row].cluster < 0)
      packing_assign(packing, rows[i].row, rows[i].old_cluster);
  }
}

static void record_if_best(annealer *annealer) {
  const packing *packing = &annealer->packing;
  bool is_better = packing->violation == annealer->best_violation
                       ? packing->cost < annealer->best_cost * (1 - 0x1p-30)
                       : packing->violation < annealer->best_violation;
  if (!is_better || packing->open_count != annealer->problem->k) return;
  annealer->best_cost = packing->cost;
  annealer->best_violation = packing->violation;
  packing_export(packing, annealer->best->sites, annealer->best->labels);
}

static void run_step(annealer *annealer, int64_t step) {
  double max_energy = get_energy(annealer) -
                      annealer->temperature * compute_log(1 - random_uniform(&annealer->random));
  ruin_solution(annealer, step);
  insert_rows(annealer);
  double gain = RECENTERING_GAIN * (1 + annealer->changed_site_count);
  if (get_energy(annealer) < max_energy + gain) recenter_changed_clusters(annealer);
  if (get_energy(annealer) <= max_energy) {
    record_if_best(annealer);
  } else {
    undo_step(annealer);
  }
}

/* Steers the number of violated clusters toward a target that falls to 0, and that of open
 * clusters toward k. */
static void adapt_prices(annealer *annealer, double fraction) {
  const packing *packing = &annealer->packing;
  int k = annealer->problem->k;
  double base_penalty = 1 / annealer->mean_demand;
  double target = VIOLATED_FRACTION * k * (1 - fraction / SETTLING_START);
  if (packing->violated_count > 0 && packing->violated_count > target) {
    if (annealer->penalty < base_penalty * MAX_PENALTY_RATIO) annealer->penalty *= PENALTY_RATE;
  } else if (annealer->penalty > base_penalty / 4) {
    annealer->penalty /= PENALTY_RATE;
  }
  annealer->opening_price += annealer->temperature * (packing->open_count - k) / k;
}

static int get_max_count_deviation(const packing_problem *problem) {
  return (int)min_int64((problem->k - problem->kept_count) / CLUSTERS_PER_DEVIATION,
                        MAX_COUNT_DEVIATION);
}

static bool is_finished(const annealer *annealer, annealing_schedule schedule) {
  return annealer->best_violation == 0 && (schedule.only_repairs || annealer->best_cost <= 0);
}

static centrik_status run_cycle(annealer *annealer, job *job, annealing_schedule schedule,
                                int cycle) {
  const packing_problem *problem = annealer->problem;
  packing_reset(&annealer->packing, annealer->best->sites, annealer->best->labels);
  annealer->penalty = 1 / annealer->mean_demand;
  annealer->opening_price = (double)problem->row_count / problem->k / 2;
  double log_cooling = compute_log(END_TEMPERATURE / START_TEMPERATURE);
  double first_fraction = cycle == 0 ? schedule.first_fraction : 0;
  double fraction = 0;
  for (int64_t step = 0; step < schedule.step_count && !is_finished(annealer, schedule); step++) {
    if (step % STEPS_PER_UPDATE == 0) {
      fraction = first_fraction + (1 - first_fraction) * (double)step / (double)schedule.step_count;
      annealer->temperature = START_TEMPERATURE * compute_exp(fraction * log_cooling);
      annealer->max_count_deviation =
          fraction < SETTLING_START ? get_max_count_deviation(problem) : 0;
    }
    if (step % STEPS_PER_REPORT == 0)
      TRY(job_report(job, "annealing", (cycle + fraction) / schedule.cycle_count, NAN));
    run_step(annealer, step);
    adapt_prices(annealer, fraction);
  }
  return CENTRIK_OK;
}

centrik_status anneal_packing(job *job, arena *arena, const packing_problem *problem,
                              annealing_schedule schedule, random_stream *random,
                              packing_solution *solution) {
  annealer *annealer = NULL;
  ALLOCATE(arena, annealer, 1);
  packing *packing = &annealer->packing;
  TRY(packing_init(packing, arena, problem, problem->k + get_max_count_deviation(problem)));
  packing_reset(packing, solution->sites, solution->labels);
  annealer->problem = problem;
  annealer->random = random_branch(random_next(random), 0);
  annealer->mean_demand = fmax((double)problem->bounds.total_demand, 1) / problem->row_count;
  annealer->violation_offset = VIOLATION_OFFSET * annealer->mean_demand;
  annealer->best = solution;
  annealer->best_cost = packing->cost;
  annealer->best_violation = packing->violation;
  for (int cycle = 0; cycle < schedule.cycle_count; cycle++)
    TRY(run_cycle(annealer, job, schedule, cycle));
  return CENTRIK_OK;
}
