/* centrik bench */
#include "cli/plot/plot.h"
#include "cli/report/json.h"
#include "cli/report/timings.h"

#include <math.h>
#include <stdio.h>

typedef struct bench_run {
  const session *session;
  timings timings;
  int count;
} bench_run;

static int record_timing(void *user, const centrik_timing *timing) {
  bench_run *run = user;
  timings *timings = &run->timings;
  if (run->count == MAX_TIMINGS) return 1;
  session_print_note(run->session, "timed %s on %s", timing->job, timing->device);
  timings->entries[run->count++] = *timing;
  timings->job_count += timing->device == timings->entries[0].device;
  timings->device_count = run->count / timings->job_count;
  return 0;
}

static json_t *pack_timing(const centrik_timing *timing) {
  return json_pack("{ss sf so so so}", "name", timing->job, "seconds", timing->seconds,
                   "fmas_per_second", pack_real_or_null(timing->fmas_per_second),
                   "bytes_per_second", pack_real_or_null(timing->bytes_per_second),
                   "share_of_limit", pack_real_or_null(timing->share_of_limit));
}

static json_t *pack_timings(const timings *timings) {
  json_t *devices = json_array();
  for (int device = 0; device < timings->device_count; device++) {
    json_t *jobs = json_array();
    for (int job = 0; job < timings->job_count; job++)
      jobs = append_json(jobs, pack_timing(get_timing(timings, device, job)));
    json_t *name = pack_text(get_timing(timings, device, 0)->device);
    devices = append_json(devices, json_pack("{so so}", "name", name, "jobs", jobs));
  }
  return json_pack("{so}", "devices", devices);
}

static void print_timing(const centrik_timing *timing, const char *job) {
  double rate = fmax(timing->fmas_per_second, timing->bytes_per_second);
  printf("%-16s %10.2f", job, 1e3 * timing->seconds);
  if (rate > 0) {
    printf(" %9.2f %-6s %7.0f%%", rate / 1e9, timing->fmas_per_second > 0 ? "GFMA/s" : "GB/s",
           100 * timing->share_of_limit);
  } else {
    printf("%26s", "");
  }
  printf("  %s\n", timing->device);
}

static void print_table(const timings *timings) {
  printf("%-16s %10s %16s %8s  %s\n", "job", "ms", "rate", "of limit", "device");
  for (int job = 0; job < timings->job_count; job++) {
    for (int device = 0; device < timings->device_count; device++) {
      const centrik_timing *timing = get_timing(timings, device, job);
      print_timing(timing, device == 0 ? timing->job : "");
    }
  }
}

static centrik_status compare_devices(session *session) {
  const arguments *arguments = &session->arguments;
  output_set *outputs = NULL;
  output *plot_output = NULL;
  bench_run *run = NULL;
  if (arguments->plot) TRY(plot_check_name(session));
  TRY(output_set_create(&session->arena, &outputs));
  TRY(output_add(outputs, "--plot", arguments->plot, &plot_output));
  ALLOCATE(&session->arena, run, 1);
  run->session = session;
  TRY(session_import_error(session,
                           centrik_bench(session->context, arguments->quick, record_timing, run)));
  if (plot_output) TRY(plot_timings(session, plot_output, &run->timings));
  TRY(output_set_commit(outputs, false));
  if (arguments->json) return print_json(session, pack_timings(&run->timings));
  print_table(&run->timings);
  return CENTRIK_OK;
}

centrik_status run_bench(session *session) {
  TRY(session_import_error(session,
                           centrik_context_set_default(session->context, "device", "all")));
  if (!session->arguments.tune) return compare_devices(session);
  if (!session->arguments.plot) return run_tuning(session);
  return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT,
              "--tune draws no plot; leave out --plot");
}
