#include "cluster/kmedoids/open_sites.h"

#include "base/numbers.h"

/* A row's nearest and second-nearest open sites, as positions in its neighbor list. */
typedef struct assignment {
  int32_t first;
  int32_t second;
} assignment;

static centrik_status site_set_create(arena *arena, int site_count, site_set *set) {
  ALLOCATE(arena, set->members, site_count);
  ALLOCATE(arena, set->positions, site_count);
  return CENTRIK_OK;
}

static void site_set_add(site_set *set, int site) {
  if (site_set_contains(set, site)) return;
  set->members[set->count] = site;
  set->positions[site] = ++set->count;
}

/* `site` must be a member. */
static void site_set_remove(site_set *set, int site) {
  int last = set->members[--set->count];
  set->members[set->positions[site] - 1] = last;
  set->positions[last] = set->positions[site];
  set->positions[site] = 0;
}

static void site_set_toggle(site_set *set, int site) {
  (site_set_contains(set, site) ? site_set_remove : site_set_add)(set, site);
}

static void site_set_clear(site_set *set) {
  while (set->count > 0) set->positions[set->members[--set->count]] = 0;
}

/* Returns the first position above `previous` with an open site. The sentinels are always open. */
static int find_next_open(open_sites *sites, const neighbor *list, int previous) {
  int position = previous + 1;
  while (!sites->is_open[list[position].site]) position++;
  sites->work += position - previous;
  return position;
}

/* Updates `gains` and `cost` after the nearest open site of a row's `list` moves from position
 * old_first to new_first. */
static void update_gains(open_sites *sites, const neighbor *list, int old_first, int new_first) {
  int64_t old_cost = list[old_first].cost;
  int64_t new_cost = list[new_first].cost;
  int64_t *gains = sites->gains;
  int end = (int)max_int64(old_first, new_first);
  for (int i = 0; i < end; i++) {
    gains[list[i].site] += max_int64(new_cost, list[i].cost) - max_int64(old_cost, list[i].cost);
  }
  sites->cost += new_cost - old_cost;
  sites->work += end;
}

/* Sets the assignment of `row`, and updates `losses`, `gains`, `cost` and `stale`. */
static void assign_row(open_sites *sites, int row, assignment updated) {
  const neighbor *list = get_neighbors(sites->lists, row);
  assignment old = sites->assignments[row];
  sites->assignments[row] = updated;
  sites->losses[list[old.first].site] -= list[old.second].cost - list[old.first].cost;
  sites->losses[list[updated.first].site] += list[updated.second].cost - list[updated.first].cost;
  site_set_add(&sites->stale, list[updated.first].site);
  sites->work += 16;
  if (updated.first == old.first) return;
  site_set_add(&sites->stale, list[old.first].site);
  update_gains(sites, list, old.first, updated.first);
}

/* Returns the first occurrence of `site` in the lists, sets *end past the last, and counts them as
 * work. */
static const reverse_neighbor *get_reverse_neighbors(open_sites *sites, int site,
                                                     const reverse_neighbor **end) {
  const neighbor_lists *lists = sites->lists;
  *end = lists->reverse_neighbors + lists->reverse_offsets[site + 1];
  sites->work += lists->reverse_offsets[site + 1] - lists->reverse_offsets[site];
  return lists->reverse_neighbors + lists->reverse_offsets[site];
}

void open_sites_toggle(open_sites *sites, int site) {
  bool is_opening = sites->is_open[site] = !sites->is_open[site];
  const reverse_neighbor *end = NULL;
  for (const reverse_neighbor *entry = get_reverse_neighbors(sites, site, &end); entry < end;
       entry++) {
    assignment old = sites->assignments[entry->row];
    if (entry->position > old.second) continue;
    if (is_opening) {
      assign_row(sites, entry->row,
                 (assignment){(int)min_int64(entry->position, old.first),
                              (int)max_int64(entry->position, old.first)});
    } else {
      int third = find_next_open(sites, get_neighbors(sites->lists, entry->row), old.second);
      assign_row(sites, entry->row,
                 (assignment){entry->position == old.first ? old.second : old.first, third});
    }
  }
  site_set_toggle(&sites->movable, site);
  site_set_toggle(&sites->uncommitted, site);
}

/* Sets corrections[site] to the part of losses[removed] that opening `site` would recover. Returns
 * the number of sites with a non-zero correction, which are listed in corrected_sites. */
static int compute_loss_corrections(open_sites *sites, int removed) {
  int64_t *corrections = sites->corrections;
  int *corrected_sites = sites->corrected_sites;
  int count = 0;
  const reverse_neighbor *end = NULL;
  for (const reverse_neighbor *entry = get_reverse_neighbors(sites, removed, &end); entry < end;
       entry++) {
    assignment current = sites->assignments[entry->row];
    if (entry->position != current.first) continue;
    const neighbor *list = get_neighbors(sites->lists, entry->row);
    int64_t first_cost = list[current.first].cost;
    int64_t second_cost = list[current.second].cost;
    for (; first_cost < second_cost && list->cost < second_cost; list++) {
      corrected_sites[count] = list->site;
      count += corrections[list->site] == 0;
      corrections[list->site] += second_cost - max_int64(list->cost, first_cost);
    }
    sites->work += current.second + 8;
  }
  return count;
}

/* Returns the nearby site, other than fixed_site, that lowers the cost most if it replaces
 * `removed`, or NO_SITE if none lowers it. */
static int find_best_replacement(open_sites *sites, int removed, int fixed_site) {
  int best = NO_SITE;
  int64_t max_saving = sites->losses[removed];
  for (int i = 0, count = compute_loss_corrections(sites, removed); i < count; i++) {
    int site = sites->corrected_sites[i];
    int64_t saving = sites->gains[site] + sites->corrections[site];
    sites->corrections[site] = 0;
    if (saving <= max_saving || site == fixed_site) continue;
    max_saving = saving;
    best = site;
  }
  return best;
}

void open_sites_run_local_search(open_sites *sites, int fixed_site) {
  while (sites->stale.count > 0) {
    int removed = sites->stale.members[0];
    site_set_remove(&sites->stale, removed);
    if (!site_set_contains(&sites->movable, removed) || removed == fixed_site) continue;
    int added = find_best_replacement(sites, removed, fixed_site);
    if (added == NO_SITE) continue;
    open_sites_toggle(sites, added);
    open_sites_toggle(sites, removed);
    if (site_set_contains(&sites->stale, added)) site_set_remove(&sites->stale, added);
  }
  if (fixed_site != NO_SITE) site_set_add(&sites->stale, fixed_site);
}

void open_sites_commit(open_sites *sites) {
  site_set_clear(&sites->uncommitted);
}

void open_sites_revert(open_sites *sites) {
  /* Reopening first keeps the scans for second-nearest sites short. */
  for (int i = sites->uncommitted.count - 1; i >= 0; i--) {
    int site = sites->uncommitted.members[i];
    if (!sites->is_open[site]) open_sites_toggle(sites, site);
  }
  while (sites->uncommitted.count > 0) open_sites_toggle(sites, sites->uncommitted.members[0]);
  site_set_clear(&sites->stale);
}

centrik_status open_sites_create(arena *arena, const neighbor_lists *lists, int kept_count, int k,
                                 open_sites *created) {
  int sentinel = lists->site_count;
  int count = sentinel + 1;
  *created = (open_sites){.lists = lists};
  ALLOCATE(arena, created->gains, count);
  ALLOCATE(arena, created->losses, count);
  ALLOCATE(arena, created->is_open, count);
  ALLOCATE(arena, created->assignments, lists->row_count);
  ALLOCATE(arena, created->corrections, count);
  ALLOCATE(arena, created->corrected_sites, count);
  TRY(site_set_create(arena, count, &created->movable));
  TRY(site_set_create(arena, count, &created->stale));
  TRY(site_set_create(arena, count, &created->uncommitted));
  created->is_open[sentinel] = true;
  for (int site = 0; site < k; site++) created->is_open[site] = true;
  for (int site = kept_count; site < k; site++) site_set_add(&created->movable, site);
  for (int row = 0; row < lists->row_count; row++) {
    const neighbor *list = get_neighbors(lists, row);
    int first = find_next_open(created, list, -1);
    created->cost += list[0].cost; /* the cost of the zeroed assignment that assign_row replaces */
    assign_row(created, row, (assignment){first, find_next_open(created, list, first)});
  }
  return CENTRIK_OK;
}
