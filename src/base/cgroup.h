#ifndef CENTRIK_BASE_CGROUP_H
#define CENTRIK_BASE_CGROUP_H

#include <stdint.h>

/* Returns the host's physical memory, or the lowest limit of this process's control groups. */
int64_t get_host_memory_bytes(void);

/* Returns the lowest limit in the files called `name` in `root` and each directory down to `group`;
 * INT64_MAX if there is none. */
int64_t read_cgroup_limit(const char *root, const char *group, const char *name);

#endif
