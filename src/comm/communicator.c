#include "comm/communicator.h"

#include <string.h>

enum { WORD_BYTES = sizeof(int64_t), INLINE_PAYLOAD_BYTES = 1000, END_OF_CALL_SIZE = -1 };

/* The first allreduce of every collective. Its size is fixed, so a rank that has failed can take
 * part without knowing which collective the others are in. */
typedef struct collective_header {
  uint64_t failure_count;
  uint64_t size;
  uint64_t size_squared; /* with the sum of `size`, shows whether all sizes are equal */
  char payload[INLINE_PAYLOAD_BYTES];
} collective_header;

static centrik_status allreduce_words(communicator *communicator, void *words, size_t bytes) {
  const centrik_team *transport = &communicator->transport;
  communicator->traffic.rounds++;
  communicator->traffic.bytes += (int64_t)bytes;
  int code = transport->add(transport->user, words, (int64_t)(bytes / WORD_BYTES));
  if (code == 0) return CENTRIK_OK;
  return communicator->failure =
             FAIL(&communicator->cause, CENTRIK_ERROR_IO,
                  "allreduce of %zu bytes failed on rank %d: centrik_team.add returned %d", bytes,
                  transport->rank, code);
}

/* Gives every rank the status and message of the lowest rank that failed. */
static centrik_status agree_on_failure(communicator *communicator, centrik_status local_status) {
  struct {
    int64_t status;
    error_state cause;
  } report = {0};
  for (int rank = 0; rank < communicator->transport.size && report.status == CENTRIK_OK; rank++) {
    if (rank == communicator->transport.rank && local_status != CENTRIK_OK) {
      report.status = local_status;
      report.cause = *communicator->error_state;
      if (rank > 0)
        error_set_message(&report.cause, "rank %d: %.2000s", rank,
                          communicator->error_state->message);
    }
    TRY(allreduce_words(communicator, &report, sizeof report));
  }
  communicator->cause = report.cause;
  return communicator->failure = (centrik_status)report.status;
}

static centrik_status exchange_header(communicator *communicator, centrik_status local_status,
                                      uint64_t size, collective_header *header) {
  TRY(communicator->failure);
  header->failure_count = local_status != CENTRIK_OK;
  header->size = size;
  header->size_squared = size * size;
  TRY(allreduce_words(communicator, header, sizeof *header));
  if (header->failure_count) return agree_on_failure(communicator, local_status);
  if (header->size * header->size == header->size_squared * (uint64_t)communicator->transport.size)
    return CENTRIK_OK;
  return communicator->failure = FAIL(&communicator->cause, CENTRIK_ERROR_ARGUMENT,
                                      "the ranks are out of step: their collectives differ in "
                                      "size; all must make the same call");
}

/* If size <= INLINE_PAYLOAD_BYTES, `values` is sent in the header. Otherwise only its unaligned
 * head and tail are, and a second allreduce sums the aligned part. */
static centrik_status allreduce_bytes(communicator *communicator, char *values, size_t size) {
  size_t head = size <= INLINE_PAYLOAD_BYTES
                    ? size
                    : (WORD_BYTES - (uintptr_t)values % WORD_BYTES) % WORD_BYTES;
  size_t tail = (size - head) % WORD_BYTES;
  collective_header header = {0};
  memcpy(header.payload, values, head);
  memcpy(header.payload + head, values + size - tail, tail);
  TRY(exchange_header(communicator, CENTRIK_OK, size, &header));
  memcpy(values, header.payload, head);
  memcpy(values + size - tail, header.payload + head, tail);
  return head == size ? CENTRIK_OK
                      : allreduce_words(communicator, values + head, size - head - tail);
}

centrik_status comm_merge_bytes(communicator *communicator, void *values, size_t size) {
  if (!communicator || size == 0 || allreduce_bytes(communicator, values, size) == CENTRIK_OK)
    return CENTRIK_OK;
  *communicator->error_state = communicator->cause;
  return communicator->failure;
}

centrik_status comm_allreduce_sum(communicator *communicator, int64_t *values, int64_t count) {
  return comm_merge_bytes(communicator, values, (size_t)count * WORD_BYTES);
}

centrik_status comm_barrier(communicator *communicator) {
  return comm_allreduce_sum(communicator, &(int64_t){0}, 1);
}

centrik_status comm_allgather_in_place(communicator *communicator, void *values, size_t total_size,
                                       size_t local_offset, size_t local_size) {
  if (!communicator || total_size == 0) return CENTRIK_OK;
  memset(values, 0, local_offset);
  memset((char *)values + local_offset + local_size, 0, total_size - local_offset - local_size);
  return comm_merge_bytes(communicator, values, total_size);
}

centrik_status comm_broadcast(communicator *communicator, void *values, size_t size) {
  bool is_root = !communicator || communicator->transport.rank == 0;
  return comm_allgather_in_place(communicator, values, size, 0, is_root ? size : 0);
}

centrik_status comm_allgather(communicator *communicator, arena *arena, const void *local_bytes,
                              size_t size, void **gathered) {
  size_t rank_count = communicator ? (size_t)communicator->transport.size : 1;
  char *bytes = NULL;
  ALLOCATE(arena, bytes, rank_count * size);
  memcpy(bytes + (communicator ? communicator->transport.rank : 0) * size, local_bytes, size);
  *gathered = bytes;
  return comm_merge_bytes(communicator, bytes, rank_count * size);
}

centrik_status comm_agree_on_status(communicator *communicator, centrik_status status) {
  if (!communicator) return status;
  status =
      exchange_header(communicator, status, (uint64_t)END_OF_CALL_SIZE, &(collective_header){0});
  if (status != CENTRIK_OK) *communicator->error_state = communicator->cause;
  communicator->failure = CENTRIK_OK;
  return status;
}
