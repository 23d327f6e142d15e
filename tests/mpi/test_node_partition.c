/* How the ranks of one node divide its GPUs and cores. */
#include "mpi/node_partition.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

static cpu_set_t make_core_range(int first, int end) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (int core = first; core < end; core++) CPU_SET(core, &cores);
  return cores;
}

/* As under Slurm's --gpus-per-task. */
static void test_rank_that_sees_only_its_own_gpu_does_not_share_it(void **state) {
  (void)state;
  rank_resources ranks[] = {{.gpu_ids = {11}, .gpu_count = 1},
                            {.gpu_ids = {22}, .gpu_count = 1},
                            {.gpu_ids = {33}, .gpu_count = 1}};
  assign_gpus(ranks, 3);
  for (int rank = 0; rank < 3; rank++) {
    assert_int_equal(ranks[rank].selected_gpu, 0);
    assert_int_equal(count_memory_sharers(ranks, 3, rank), 1);
  }
}

static void test_ranks_that_see_the_same_gpus_alternate(void **state) {
  (void)state;
  const rank_resources with_gpus = {.gpu_ids = {11, 22}, .gpu_count = 2};
  rank_resources ranks[] = {with_gpus, with_gpus, with_gpus, {.gpu_count = 0}, {.gpu_count = 0}};
  const int expected_gpus[] = {0, 1, 0, -1, -1};
  const int expected_sharer_counts[] = {2, 1, 2, 2, 2};
  assign_gpus(ranks, 5);
  for (int rank = 0; rank < 5; rank++) {
    assert_int_equal(ranks[rank].selected_gpu, expected_gpus[rank]);
    assert_int_equal(count_memory_sharers(ranks, 5, rank), expected_sharer_counts[rank]);
  }
}

static void test_threads_follow_the_affinity_masks(void **state) {
  (void)state;
  const rank_resources first_socket = {.cores = make_core_range(0, 6)};
  const rank_resources second_socket = {.cores = make_core_range(6, 12)};
  const rank_resources ranks[] = {first_socket, first_socket, first_socket, second_socket};
  const cpu_set_t all_cores = make_core_range(0, 12);
  assert_int_equal(compute_thread_count(ranks, 4, 0), 2);
  assert_int_equal(compute_thread_count(ranks, 4, 3), 6);
  assert_false(has_unused_cores(ranks, 4, &all_cores));
  assert_true(has_unused_cores(ranks, 3, &all_cores));
}

static void test_requested_binding_is_not_the_default(void **state) {
  (void)state;
  assert_false(is_bound_by_default());
  setenv("OMPI_MCA_orte_bound_at_launch", "1", 1);
  assert_true(is_bound_by_default());
  setenv("OMPI_MCA_hwloc_base_binding_policy", "core", 1);
  assert_false(is_bound_by_default());
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_rank_that_sees_only_its_own_gpu_does_not_share_it),
      cmocka_unit_test(test_ranks_that_see_the_same_gpus_alternate),
      cmocka_unit_test(test_threads_follow_the_affinity_masks),
      cmocka_unit_test(test_requested_binding_is_not_the_default),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
