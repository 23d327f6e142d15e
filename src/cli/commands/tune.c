/* centrik bench --tune */
#include "cli/args/config_file.h"
#include "cli/report/json.h"

#include <stdio.h>

typedef struct tuning_run {
  session *session;
  const char *path; /* of the settings file; NULL if nothing is saved */
  json_t *tiles;
  const char *device; /* of the last tile */
  centrik_status status;
} tuning_run;

static void print_tile(tuning_run *run, const centrik_tuning *tuning) {
  if (tuning->device != run->device) printf("%s\n", tuning->device);
  run->device = tuning->device;
  printf("  %s %-9s", tuning->setting, tuning->tile);
  if (tuning->failure) {
    printf(" unusable: %s\n", tuning->failure);
  } else {
    printf(" %5.2f times the default speed%s\n", tuning->speed, tuning->is_best ? "  <- best" : "");
  }
  fflush(stdout);
}

static json_t *pack_tile(const centrik_tuning *tuning) {
  return json_pack("{so ss ss so sb so}", "device", pack_text(tuning->device), "setting",
                   tuning->setting, "tile", tuning->tile, "speed",
                   tuning->failure ? json_null() : json_real(tuning->speed), "best",
                   tuning->is_best, "failure", pack_text(tuning->failure));
}

static int record_tile(void *user, const centrik_tuning *tuning) {
  tuning_run *run = user;
  if (run->session->arguments.json) {
    run->tiles = append_json(run->tiles, pack_tile(tuning));
  } else {
    print_tile(run, tuning);
  }
  if (tuning->is_best && run->path) {
    run->status = config_save_tile(&run->session->arena, run->path, tuning->setting, tuning->tile,
                                   tuning->device);
  }
  return run->status != CENTRIK_OK;
}

static centrik_status prepare_config_file(session *session, const char **path) {
  TRY(config_get_path(&session->arena, path));
  if (*path) return config_prepare(&session->arena, *path);
  return FAIL(&session->error_state, CENTRIK_ERROR_IO,
              "there is nowhere to save the tiles: set HOME or XDG_CONFIG_HOME");
}

centrik_status run_tuning(session *session) {
  const arguments *arguments = &session->arguments;
  tuning_run run = {.session = session};
  if (!arguments->quick) TRY(prepare_config_file(session, &run.path));
  session_print_note(session, "compiling and timing each tile, which may take minutes");
  run.tiles = json_array();
  centrik_status status = centrik_tune(session->context, arguments->quick, record_tile, &run);
  status = run.status ? run.status : session_import_error(session, status);
  if (status == CENTRIK_OK && arguments->json) {
    return print_json(session,
                      json_pack("{so so}", "tiles", run.tiles, "saved_in", pack_text(run.path)));
  }
  json_decref(run.tiles);
  TRY(status);
  if (run.path) printf("Saved in %s.\n", run.path);
  if (!run.path) printf("A quick run saves nothing.\n");
  return CENTRIK_OK;
}
