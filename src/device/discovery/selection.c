#include "device/discovery/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define AUTO_PREFIX "auto:"

static double score_device(const device_descriptor *device) {
  double size =
      (double)device->info.compute_units * (device->is_cpu ? device->native_float_width : 1);
  return 1e6 * (device->is_gpu + (device->is_gpu && device->has_dedicated_memory)) + size;
}

int device_list_rank(const device_list *device_list, int indices[MAX_DEVICES]) {
  const device_descriptor *entries = device_list->entries;
  int count = 0;
  for (int index = 0; index < device_list->count; index++) {
    if (entries[index].info.unusable) continue;
    int position = count++;
    double score = score_device(&entries[index]);
    for (; position > 0 && score_device(&entries[indices[position - 1]]) < score; position--)
      indices[position] = indices[position - 1];
    indices[position] = index;
  }
  return count;
}

/* A number of over two digits is part of a name, such as 4090. */
static bool parse_index(const char *word, int *index) {
  size_t length = strlen(word);
  if (length > 2 || strspn(word, "0123456789") != length) return false;
  *index = (int)strtol(word, NULL, 10);
  return true;
}

bool parse_automatic_selection(const char *setting, int *gpu_index) {
  size_t prefix_length = strlen(AUTO_PREFIX);
  *gpu_index = ANY_DEVICE;
  if (strncasecmp(setting, AUTO_PREFIX, prefix_length) == 0)
    return setting[prefix_length] && parse_index(setting + prefix_length, gpu_index);
  return !*setting || strcasecmp(setting, "auto") == 0;
}

static bool matches_word(const device_list *device_list, int index, const char *word) {
  const centrik_device_info *info = &device_list->entries[index].info;
  int named_index = ANY_DEVICE;
  if (parse_automatic_selection(word, &named_index) || parse_index(word, &named_index))
    return named_index == ANY_DEVICE || named_index == index;
  if (strcasecmp(word, "cpu") == 0 || strcasecmp(word, "gpu") == 0)
    return strcasecmp(word, info->kind) == 0;
  return strcasestr(info->name, word) || strcasestr(info->platform, word);
}

static centrik_status find_best_match(const device_list *device_list, const char *word, int *best,
                                      error_state *error_state) {
  int ranking[MAX_DEVICES];
  int usable_count = device_list_rank(device_list, ranking);
  for (int i = 0; i < usable_count; i++) {
    *best = ranking[i];
    if (matches_word(device_list, *best, word)) return CENTRIK_OK;
  }
  for (int index = 0; index < device_list->count; index++) {
    const centrik_device_info *info = &device_list->entries[index].info;
    if (!matches_word(device_list, index, word)) continue;
    return FAIL(error_state, CENTRIK_ERROR_DEVICE, "device '%s' cannot be used: %s", info->name,
                info->unusable);
  }
  return FAIL(error_state, CENTRIK_ERROR_DEVICE,
              "no device matches '%s'; `centrik devices` lists them", word);
}

static void append_unique(int index, int indices[MAX_DEVICES], int *count) {
  for (int i = 0; i < *count; i++) {
    if (indices[i] == index) return;
  }
  indices[(*count)++] = index;
}

centrik_status device_list_select(const device_list *device_list, const char *setting,
                                  int indices[MAX_DEVICES], int *count, error_state *error_state) {
  TRY(device_list_check(device_list, error_state));
  char words[256];
  (void)snprintf(words, sizeof words, "%s", setting);
  *count = 0;
  char *rest = NULL;
  for (char *word = strtok_r(words, ",", &rest); word; word = strtok_r(NULL, ",", &rest)) {
    word += strspn(word, " ");
    if (strcasecmp(word, "all") == 0) {
      for (int index = 0; index < device_list->count; index++) {
        if (!device_list->entries[index].info.unusable) append_unique(index, indices, count);
      }
    } else {
      int best = 0;
      TRY(find_best_match(device_list, word, &best, error_state));
      append_unique(best, indices, count);
    }
  }
  if (*count > 0) return CENTRIK_OK;
  *count = 1;
  return find_best_match(device_list, "auto", indices, error_state);
}
