#include "data/exec/spill.h"

#include "base/files.h"
#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct spill {
  error_state *error_state;
  int descriptor;
  int64_t size;
};

static centrik_status report_spill_error(const spill *spill, int error_number) {
  return FAIL(spill->error_state, CENTRIK_ERROR_IO,
              "cannot spill buffers that exceed memory_limit to a file in %s: %s; raise the limit, "
              "or set TMPDIR to another directory",
              get_temporary_directory(), strerror(error_number));
}

static void close_spill_file(void *resource) {
  close(((spill *)resource)->descriptor);
}

static centrik_status open_spill_file(arena *arena, spill **opened) {
  ALLOCATE(arena, *opened, 1);
  spill *spill = *opened;
  *spill = (struct spill){.error_state = arena->error_state, .descriptor = create_temporary_file()};
  if (spill->descriptor < 0) return report_spill_error(spill, errno);
  return arena_defer(arena, close_spill_file, spill);
}

static centrik_status map_spilled_buffer(const backing_store *backing, size_t bytes, void **host) {
  const spill *spill = backing->user;
  *host =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, spill->descriptor, backing->position);
  return *host == MAP_FAILED ? FAIL_MEMORY(spill->error_state) : CENTRIK_OK;
}

static void unmap_spilled_buffer(const backing_store *backing, size_t bytes, void *host) {
  (void)backing;
  munmap(host, bytes);
}

centrik_status block_buffer_create(const dataset *dataset, int shard_index, size_t bytes,
                                   spill **spill, buffer **created) {
  device *device = dataset->execution->shards[shard_index].device;
  if (device->allocated_bytes + (int64_t)bytes <=
      dataset->execution->shards[shard_index].resident_limit) {
    return buffer_create(device, dataset->arena, bytes, created);
  }
  if (!*spill) TRY(open_spill_file(dataset->arena, spill));
  backing_store backing = {map_spilled_buffer, unmap_spilled_buffer, *spill,
                           .position = (*spill)->size};
  bytes = (size_t)round_up(max_int64((int64_t)bytes, 1), 64);
  int64_t length = round_up((int64_t)bytes, sysconf(_SC_PAGESIZE));
  /* Without the reservation, a full disk would raise SIGBUS at a later store. */
  int error_number = posix_fallocate((*spill)->descriptor, backing.position, length);
  if (error_number) return report_spill_error(*spill, error_number);
  (*spill)->size += length;
  return buffer_create_non_resident(device, dataset->arena, bytes, backing, created);
}
