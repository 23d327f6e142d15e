// One step of seeding (seeding/candidates.cl) on the rows that `candidate_masks` marks for any of
// the candidates (mark_candidates.cl), or on all rows if it is 0.
#include "common/lists.cl"
#include "seeding/candidates.cl"

enum { MARKED_ROWS };

// Returns the rows of `chunk` that are marked for any of `candidates`, whose ids must ascend.
// Collective: every work-item of the group must call it.
INLINE points_t list_marked_rows(work_group_t *work_group, points_t chunk,
                                 global const int *candidate_masks, points_t candidates) {
  int words[MAX_STEP_CANDIDATES + 1], word_bits[MAX_STEP_CANDIDATES + 1], word_count = 0;
  for (int i = 0; i < candidates.count; i++) {
    int candidate = get_point_id(candidates, i);
    if (word_count == 0 || words[word_count - 1] != candidate / 32) {
      words[word_count] = candidate / 32;
      word_bits[word_count++] = 0;
    }
    word_bits[word_count - 1] |= 1u << candidate % 32;
  }
  list_clear(work_group, MARKED_ROWS);
  FOR_EACH_VECTOR_INDEX(chunk, index) {
    int_v bits = 0;
    for (int i = 0; i < word_count; i++) {
      bits |= read_ints(candidate_masks + (long)words[i] * work_group->launch.block_row_count,
                        chunk, index) &
              word_bits[i];
    }
    list_add(work_group, MARKED_ROWS, chunk, index, to_mask_v(bits != 0));
  }
  return list_select_rows(work_group, MARKED_ROWS);
}

KERNEL evaluate_candidates(WORK_GROUP_PARAMETERS, EVALUATION_PARAMETERS,
                           global const int *candidate_masks) {
  DECLARE_WORK_GROUP(work_group);
  evaluation_t evaluation =
      open_evaluation(work_group, candidate_values, candidate_ids, candidate_count, pending_count,
                      distances, scale_root, gain_replicas, gain_size, gain_replica_count);
  gain_t gains[MAX_STEP_CANDIDATES + 1] = {0};
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t rows = candidate_masks ? list_marked_rows(work_group, chunk, candidate_masks,
                                                       evaluation.candidates)
                                    : chunk;
    evaluate_on_rows(work_group, evaluation, rows, ~0u, gains);
  }
  accumulate_gains(work_group, evaluation, gains);
}
