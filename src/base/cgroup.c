#include "base/cgroup.h"

#include "base/numbers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns INT64_MAX if the file is absent or holds no positive number, as in "max". */
static int64_t read_limit(const char *path) {
  char text[32] = "";
  FILE *file = fopen(path, "re");
  if (!file) return INT64_MAX;
  int64_t limit = fgets(text, sizeof text, file) ? strtoll(text, NULL, 10) : 0;
  (void)fclose(file);
  return limit > 0 ? limit : INT64_MAX;
}

int64_t read_cgroup_limit(const char *root, const char *group, const char *name) {
  int64_t min_limit = INT64_MAX;
  for (int length = (int)strlen(group); length >= 0; length--) {
    if (group[length] != '/' && group[length] != '\0') continue;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s%.*s/%s", root, length, group, name);
    min_limit = min_int64(min_limit, read_limit(path));
  }
  return min_limit;
}

int64_t get_host_memory_bytes(void) {
  int64_t bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  FILE *file = fopen("/proc/self/cgroup", "re");
  if (!file) return bytes;
  for (char line[1024]; fgets(line, sizeof line, file);) {
    line[strcspn(line, "\n")] = '\0';
    const char *v1_group = strstr(line, ":memory:");
    if (v1_group) {
      v1_group += strlen(":memory:");
      bytes = min_int64(
          bytes, read_cgroup_limit("/sys/fs/cgroup/memory", v1_group, "memory.limit_in_bytes"));
    } else if (strncmp(line, "0::", 3) == 0) {
      bytes = min_int64(bytes, read_cgroup_limit("/sys/fs/cgroup", line + 3, "memory.max"));
    }
  }
  (void)fclose(file);
  return bytes;
}
