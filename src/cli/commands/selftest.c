/* centrik selftest */
#include "cli/report/json.h"

#include <stdio.h>

typedef struct selftest_run {
  bool as_json;
  json_t *checks;
  const char *device; /* of the last check */
  int count;
} selftest_run;

static int record_check(void *user, const centrik_check *check) {
  selftest_run *run = user;
  if (run->as_json) {
    run->checks =
        append_json(run->checks, json_pack("{ss so sb so}", "name", check->name, "device",
                                           pack_text(check->device), "passed", !check->failure,
                                           "failure", pack_text(check->failure)));
  } else {
    if (check->device != run->device) printf("%s\n", check->device);
    if (check->failure) {
      printf("  FAILED  %s: %s\n", check->name, check->failure);
    } else {
      printf("  ok      %s\n", check->name);
    }
    fflush(stdout);
  }
  run->device = check->device;
  run->count++;
  return 0;
}

centrik_status run_selftest(session *session) {
  bool as_json = session->arguments.json;
  selftest_run run = {.as_json = as_json, .checks = as_json ? json_array() : NULL};
  centrik_status status = session_import_error(
      session, centrik_selftest(session->context, session->arguments.quick, record_check, &run));
  if (as_json && run.count > 0 && status != CENTRIK_CANCELLED) {
    TRY(print_json(session,
                   json_pack("{sb so}", "passed", status == CENTRIK_OK, "checks", run.checks)));
    return status;
  }
  json_decref(run.checks);
  if (status == CENTRIK_OK) printf("All %d checks passed.\n", run.count);
  return status;
}
