#include "checkpoint/checkpoint.h"

#include "base/files.h"
#include "checkpoint/digest.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* The file is this header followed by the entries, in the host's byte order. */
typedef struct file_header {
  char magic[24];
  char version[16];
  journal_identity identity;
  uint64_t size;   /* of the entries */
  uint64_t digest; /* of the entries */
} file_header;

static file_header make_header(const checkpoint *checkpoint, const char *entries, size_t size) {
  return (file_header){"centrik checkpoint\n", CENTRIK_VERSION_TEXT, checkpoint->identity, size,
                       digest_append(0, entries, size)};
}

static centrik_status report_io_error(const checkpoint *checkpoint, const char *verb) {
  return FAIL(checkpoint->error_state, CENTRIK_ERROR_IO, "cannot %s the checkpoint %s: %s", verb,
              checkpoint->path, strerror(errno));
}

static centrik_status reject_checkpoint(const checkpoint *checkpoint, const char *reason) {
  return FAIL(checkpoint->error_state, CENTRIK_ERROR_DATA,
              "%s %s; remove it, or name another checkpoint, to start again", checkpoint->path,
              reason);
}

/* The file may be valuable, so the message does not advise removing it. */
static centrik_status reject_other_file(const checkpoint *checkpoint) {
  return FAIL(checkpoint->error_state, CENTRIK_ERROR_DATA,
              "%s is not a checkpoint; give the checkpoint another file name", checkpoint->path);
}

centrik_status report_corrupt_checkpoint(const checkpoint *checkpoint) {
  return reject_checkpoint(checkpoint, "is a damaged checkpoint");
}

static centrik_status read_header(const checkpoint *checkpoint, FILE *file, file_header *header) {
  file_header expected = make_header(checkpoint, NULL, 0);
  if (fread(header, sizeof *header, 1, file) != 1 ||
      memcmp(header->magic, expected.magic, sizeof expected.magic) != 0)
    return reject_other_file(checkpoint);
  if (memcmp(header->version, expected.version, sizeof expected.version) != 0)
    return reject_checkpoint(checkpoint, "is a checkpoint of another version of centrik");
  if (header->identity.data != expected.identity.data)
    return reject_checkpoint(checkpoint, "is a checkpoint for other data");
  if (header->identity.options != expected.identity.options)
    return reject_checkpoint(checkpoint, "is a checkpoint for other options");
  return CENTRIK_OK;
}

static void close_file(void *file) {
  (void)fclose(file);
}

centrik_status checkpoint_read(const checkpoint *checkpoint, arena *arena, char **entries,
                               size_t *size) {
  struct stat file_status;
  file_header header;
  *size = 0;
  if (stat(checkpoint->path, &file_status))
    return errno == ENOENT ? CENTRIK_OK : report_io_error(checkpoint, "read");
  if (!S_ISREG(file_status.st_mode)) return reject_other_file(checkpoint);
  if (file_status.st_size == 0) return CENTRIK_OK;
  FILE *file = fopen(checkpoint->path, "rbe");
  if (!file) return report_io_error(checkpoint, "read");
  TRY(arena_defer(arena, close_file, file));
  TRY(read_header(checkpoint, file, &header));
  if (header.size != (uint64_t)file_status.st_size - sizeof header)
    return report_corrupt_checkpoint(checkpoint);
  *size = header.size;
  ALLOCATE(arena, *entries, *size);
  bool is_intact = fread(*entries, 1, *size, file) == *size &&
                   digest_append(0, *entries, *size) == header.digest;
  return is_intact ? CENTRIK_OK : report_corrupt_checkpoint(checkpoint);
}

centrik_status checkpoint_write(const checkpoint *checkpoint, const char *entries, size_t size) {
  file_header header = make_header(checkpoint, entries, size);
  file_contents contents = {&header, sizeof header, entries, size, .is_durable = true};
  return replace_file(checkpoint->path, contents) ? CENTRIK_OK
                                                  : report_io_error(checkpoint, "write");
}
