#include "cluster/kcenter/search/cover_search.h"

/* Units of work_budget.work. They decide when a search stops, so changing one changes results. */
enum { WORK_PER_SWAP = 100, WORK_PER_EVALUATED_SITE = 12, WORK_PER_TOGGLED_ROW = 4 };

enum { SWAPS_PER_POLL = 256 };

enum { NO_SLOT = -1, MULTIPLE_SLOTS = -2 };

/* The part of a row's state that evaluate_site reads. */
typedef struct row_state {
  int32_t weight;
  int32_t sole_slot; /* of the only open site that covers it, or NO_SLOT or MULTIPLE_SLOTS */
} row_state;

typedef struct row_cover {
  int32_t count;           /* of open sites that cover the row */
  int32_t slot_xor;        /* the XOR of their slots */
  int32_t uncovered_index; /* in uncovered_rows, while count is 0 */
} row_cover;

typedef struct site_state {
  int32_t *rows; /* that it covers; the weighted_count rows of positive weight come first */
  int32_t row_count;
  int32_t weighted_count;
  int64_t tabu_until; /* the swap count from which it may open or close again */
} site_state;

typedef struct search_state {
  cover_problem *problem;
  random_stream *random;
  row_state *rows;
  row_cover *covers;
  site_state *sites;
  int32_t *uncovered_rows;
  int uncovered_count;
  /* By slot; indices start at MULTIPLE_SLOTS. */
  int64_t *losses;   /* the total weight of the rows that only this slot covers */
  int64_t *overlaps; /* the part of the loss that the site being evaluated also covers */
  int64_t swap_count;
  int64_t work;
} search_state;

typedef struct swap {
  int site;      /* to open */
  int slot;      /* to close */
  int64_t delta; /* the change in the total weight of uncovered rows */
} swap;

/* Iterates over the entries of `row` whose site covers it. */
#define FOR_EACH_COVERING_ENTRY(problem, row, entry)                                               \
  for (int64_t entry = (problem)->distances->row_offsets[row];                                     \
       (entry) < (problem)->distances->row_offsets[(row) + 1]; (entry)++)                          \
    if ((problem)->distances->entry_distances[entry] <= (problem)->radius)

/* Returns an integer in [0, count). */
static int sample_index(random_stream *random, int count) {
  return (int)((random_next(random) >> 32) * (uint64_t)count >> 32);
}

/* Opens (change = 1) or closes (change = -1) the site in `slot`. */
static void toggle_slot(search_state *search, int slot, int change) {
  const site_state *site = &search->sites[search->problem->open_sites[slot]];
  for (int i = 0; i < site->row_count; i++) {
    int row = site->rows[i];
    row_state *state = &search->rows[row];
    row_cover *cover = &search->covers[row];
    if (cover->count == 0) {
      int last_row = search->uncovered_rows[--search->uncovered_count];
      search->uncovered_rows[cover->uncovered_index] = last_row;
      search->covers[last_row].uncovered_index = cover->uncovered_index;
    }
    cover->count += change;
    cover->slot_xor ^= slot;
    if (cover->count == 0) {
      cover->uncovered_index = search->uncovered_count++;
      search->uncovered_rows[cover->uncovered_index] = row;
    }
    search->losses[state->sole_slot] -= state->weight;
    /* slot_xor is 0 if count is 0, which gives NO_SLOT. */
    state->sole_slot = cover->count > 1 ? MULTIPLE_SLOTS : cover->count - 1 + cover->slot_xor;
    search->losses[state->sole_slot] += state->weight;
  }
  search->work += (int64_t)WORK_PER_TOGGLED_ROW * site->row_count;
}

/* A row whose weight becomes positive moves to the weighted prefix of each site that covers it. */
static void increment_row_weight(search_state *search, int row) {
  const cover_problem *problem = search->problem;
  if (search->rows[row].weight++ > 0) return;
  FOR_EACH_COVERING_ENTRY(problem, row, entry) {
    site_state *site = &search->sites[problem->distances->entry_sites[entry]];
    int index = site->weighted_count;
    while (site->rows[index] != row) index++;
    search->work += (index - site->weighted_count) / 2;
    site->rows[index] = site->rows[site->weighted_count];
    site->rows[site->weighted_count++] = row;
  }
}

static bool can_close_slot(const search_state *search, int slot) {
  return slot >= search->problem->fixed_count &&
         search->sites[search->problem->open_sites[slot]].tabu_until <= search->swap_count;
}

/* Returns the closable slot of minimum loss, scanning from a random slot. If all are tabu, returns
 * that random slot, which is not fixed. */
static int find_min_loss_slot(search_state *search) {
  const cover_problem *problem = search->problem;
  int movable_count = problem->open_count - problem->fixed_count;
  int slot = problem->fixed_count + sample_index(search->random, movable_count);
  int best_slot = slot;
  int64_t min_loss = INT64_MAX;
  for (int i = 0; i < movable_count; i++) {
    if (search->losses[slot] < min_loss && can_close_slot(search, slot)) {
      min_loss = search->losses[slot];
      best_slot = slot;
    }
    slot = slot + 1 < problem->open_count ? slot + 1 : problem->fixed_count;
  }
  search->work += movable_count;
  return best_slot;
}

/* Returns the best swap that opens site_index. Only a slot that shares rows with that site can be
 * better to close than min_loss_slot, so the shorter of its rows and the slots is scanned. */
static swap evaluate_site(search_state *search, int site_index, int min_loss_slot) {
  const site_state *site = &search->sites[site_index];
  int64_t *overlaps = search->overlaps;
  for (int i = 0; i < site->weighted_count; i++) {
    row_state row = search->rows[site->rows[i]];
    overlaps[row.sole_slot] += row.weight;
  }
  int64_t gain = overlaps[NO_SLOT];
  swap best = {site_index, min_loss_slot, search->losses[min_loss_slot] - overlaps[min_loss_slot]};
  bool scans_slots = search->problem->open_count < site->weighted_count;
  int scan_count = scans_slots ? search->problem->open_count : site->weighted_count;
  for (int i = 0; i < scan_count; i++) {
    int slot = scans_slots ? i : search->rows[site->rows[i]].sole_slot;
    int64_t loss = search->losses[slot] - overlaps[slot];
    overlaps[slot] = 0;
    if (loss < best.delta && can_close_slot(search, slot)) best = (swap){site_index, slot, loss};
  }
  overlaps[NO_SLOT] = overlaps[MULTIPLE_SLOTS] = 0;
  search->work += WORK_PER_EVALUATED_SITE + site->weighted_count + scan_count;
  best.delta -= gain;
  return best;
}

/* Returns the best swap that covers `row`, with ties broken at random; its site is -1 if every
 * covering site is tabu. */
static swap find_best_swap(search_state *search, int row) {
  const cover_problem *problem = search->problem;
  int min_loss_slot = find_min_loss_slot(search);
  swap best = {-1, 0, INT64_MAX};
  int tie_count = 0;
  FOR_EACH_COVERING_ENTRY(problem, row, entry) {
    int site = problem->distances->entry_sites[entry];
    if (search->sites[site].tabu_until > search->swap_count) continue;
    swap swap = evaluate_site(search, site, min_loss_slot);
    if (swap.delta > best.delta) continue;
    tie_count = swap.delta < best.delta ? 1 : tie_count + 1;
    if (tie_count == 1 || sample_index(search->random, tie_count) == 0) best = swap;
  }
  return best;
}

/* Increments the weight of a random uncovered row, and applies the best swap that covers it. */
static void cover_random_row(search_state *search) {
  int row = search->uncovered_rows[sample_index(search->random, search->uncovered_count)];
  increment_row_weight(search, row);
  swap swap = find_best_swap(search, row);
  search->swap_count++;
  search->work += WORK_PER_SWAP;
  if (swap.site < 0) return;
  int32_t *open_site = &search->problem->open_sites[swap.slot];
  search->sites[*open_site].tabu_until = search->swap_count + 1 + sample_index(search->random, 2);
  search->sites[swap.site].tabu_until = search->swap_count + 1;
  toggle_slot(search, swap.slot, -1);
  *open_site = swap.site;
  toggle_slot(search, swap.slot, 1);
}

/* Closes the site of minimum loss, and moves the last open site to its slot. */
static void remove_min_loss_site(search_state *search) {
  cover_problem *problem = search->problem;
  int slot = find_min_loss_slot(search);
  int last_slot = --problem->open_count;
  toggle_slot(search, slot, -1);
  if (slot == last_slot) return;
  toggle_slot(search, last_slot, -1);
  problem->open_sites[slot] = problem->open_sites[last_slot];
  toggle_slot(search, slot, 1);
}

/* Sets each site's row_count. Returns their sum, or -1 if no site covers some row. */
static int64_t count_site_rows(const search_state *search) {
  const cover_problem *problem = search->problem;
  int64_t total = 0;
  for (int row = 0; row < problem->distances->row_count; row++) {
    int64_t previous_total = total;
    FOR_EACH_COVERING_ENTRY(problem, row, entry) {
      search->sites[problem->distances->entry_sites[entry]].row_count++;
      total++;
    }
    if (total == previous_total) return -1;
  }
  return total;
}

/* Fills each site's rows, in `storage`, which has as many entries as count_site_rows returned. */
static void list_site_rows(const search_state *search, int32_t *storage) {
  const cover_problem *problem = search->problem;
  for (int i = 0; i < problem->distances->site_count; i++) {
    site_state *site = &search->sites[i];
    site->rows = storage;
    storage += site->row_count;
    site->row_count = 0;
  }
  for (int is_weighted = 1; is_weighted >= 0; is_weighted--) {
    for (int row = 0; row < problem->distances->row_count; row++) {
      if ((problem->row_weights[row] > 0) != is_weighted) continue;
      FOR_EACH_COVERING_ENTRY(problem, row, entry) {
        site_state *site = &search->sites[problem->distances->entry_sites[entry]];
        site->rows[site->row_count++] = row;
        site->weighted_count += is_weighted;
      }
    }
  }
}

/* Allocates the state of rows and slots, and opens problem->open_sites. */
static centrik_status open_initial_sites(arena *arena, search_state *search) {
  const cover_problem *problem = search->problem;
  int row_count = problem->distances->row_count;
  ALLOCATE(arena, search->rows, row_count);
  ALLOCATE(arena, search->covers, row_count);
  ALLOCATE(arena, search->uncovered_rows, row_count);
  ALLOCATE(arena, search->losses, problem->open_count - MULTIPLE_SLOTS);
  ALLOCATE(arena, search->overlaps, problem->open_count - MULTIPLE_SLOTS);
  search->losses -= MULTIPLE_SLOTS;
  search->overlaps -= MULTIPLE_SLOTS;
  for (int row = 0; row < row_count; row++) {
    search->rows[row] = (row_state){problem->row_weights[row], NO_SLOT};
    search->covers[row].uncovered_index = search->uncovered_rows[row] = row;
  }
  search->uncovered_count = row_count;
  for (int slot = 0; slot < problem->open_count; slot++) toggle_slot(search, slot, 1);
  return CENTRIK_OK;
}

/* Like search_cover, but leaves its allocations in job->arena and its work in search->work. */
static centrik_status run_search(job *job, search_state *search, work_budget budget,
                                 cover_outcome *outcome) {
  cover_problem *problem = search->problem;
  const sparse_distances *distances = problem->distances;
  int32_t *site_rows = NULL;
  ALLOCATE(&job->arena, search->sites, distances->site_count);
  int64_t covering_count = count_site_rows(search);
  search->work = 4 * distances->row_offsets[distances->row_count];
  *outcome = COVER_INFEASIBLE;
  if (covering_count < 0) return CENTRIK_OK;
  ALLOCATE(&job->arena, site_rows, covering_count);
  list_site_rows(search, site_rows);
  TRY(open_initial_sites(&job->arena, search));
  if (problem->removes_one_site) remove_min_loss_site(search);
  bool can_swap = problem->open_count > problem->fixed_count;
  while (can_swap && search->uncovered_count > 0 && (double)search->work < budget.work &&
         (double)search->swap_count < budget.swaps) {
    cover_random_row(search);
    if (search->swap_count % SWAPS_PER_POLL == 0) TRY(job_poll(job));
  }
  for (int row = 0; row < distances->row_count; row++)
    problem->row_weights[row] = search->rows[row].weight;
  if (search->uncovered_count == 0) {
    *outcome = COVER_FOUND;
  } else if (can_swap) {
    *outcome = COVER_BUDGET_EXHAUSTED;
  }
  return CENTRIK_OK;
}

centrik_status search_cover(job *job, cover_problem *problem, random_stream *random,
                            work_budget *budget, cover_outcome *outcome) {
  search_state search = {.problem = problem, .random = random};
  TRY_SCOPED(&job->arena, run_search(job, &search, *budget, outcome));
  budget->work -= (double)search.work;
  budget->swaps -= (double)search.swap_count;
  return CENTRIK_OK;
}
