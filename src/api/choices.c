/* The names of metrics, algorithms, efforts and initializations. */
#include "centrik.h"

#include "api/problem.h"
#include "base/numbers.h"
#include "data/metric/metric.h"

#include <string.h>
#include <strings.h>

static const char *const algorithms[] = {
    [CENTRIK_ALGORITHM_DEFAULT] = "auto",        [CENTRIK_ALGORITHM_LLOYD] = "lloyd",
    [CENTRIK_ALGORITHM_EAGER] = "eager",         [CENTRIK_ALGORITHM_PAM] = "pam",
    [CENTRIK_ALGORITHM_ALTERNATE] = "alternate", [CENTRIK_ALGORITHM_GREEDY] = "greedy",
    [CENTRIK_ALGORITHM_EXTREME] = "extreme",     [CENTRIK_ALGORITHM_STREAM] = "stream",
    [CENTRIK_ALGORITHM_MINIBATCH] = "minibatch",
};

static const char *const efforts[] = {
    [CENTRIK_EFFORT_DEFAULT] = "auto",
    [CENTRIK_EFFORT_QUICK] = "quick",
    [CENTRIK_EFFORT_NORMAL] = "normal",
    [CENTRIK_EFFORT_THOROUGH] = "thorough",
};

static const char *const initializations[] = {
    [CENTRIK_INIT_DEFAULT] = "auto",      [CENTRIK_INIT_KMEANS_PP] = "kmeans++",
    [CENTRIK_INIT_RANDOM] = "random",     [CENTRIK_INIT_ROUND_ROBIN] = "round-robin",
    [CENTRIK_INIT_FARTHEST] = "farthest", [CENTRIK_INIT_BUILD] = "build",
    [CENTRIK_INIT_PARALLEL] = "parallel",
};

static const struct {
  const char *const *names;
  int count;
} choices[] = {
    [CENTRIK_CHOICE_ALGORITHM] = {algorithms, COUNT_OF(algorithms)},
    [CENTRIK_CHOICE_EFFORT] = {efforts, COUNT_OF(efforts)},
    [CENTRIK_CHOICE_INIT] = {initializations, COUNT_OF(initializations)},
};

const char *centrik_choice_name(centrik_choice choice, int value) {
  if (choice == CENTRIK_CHOICE_METRIC) return get_metric_name(value);
  if ((unsigned)choice >= COUNT_OF(choices) || value < 0 || value >= choices[choice].count)
    return NULL;
  return choices[choice].names[value];
}

int centrik_choice_value(centrik_choice choice, const char *name) {
  for (int value = 0; name && centrik_choice_name(choice, value); value++) {
    if (strcasecmp(name, centrik_choice_name(choice, value)) == 0) return value;
  }
  return -1;
}

bool centrik_choice_is_supported(const char *problem_name, centrik_choice choice, int value) {
  static const problem *const problems[] = {&kmeans_problem, &kmedoids_problem, &kcenter_problem};
  if (!problem_name || !centrik_choice_name(choice, value)) return false;
  for (int i = 0; i < COUNT_OF(problems); i++) {
    if (strcmp(problems[i]->name, problem_name) == 0)
      return problems[i]->choices[choice] & CHOICE_BIT(value);
  }
  return false;
}
