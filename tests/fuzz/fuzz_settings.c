/* The config file, and through it the value of every setting. No device is opened. */
#include "harness.h"

#include "cli/args/settings.h"

#include <stdlib.h>
#include <sys/stat.h>

centrik_status read_sample(arena *arena, const sample *sample) {
  session session = {.arena.error_state = &session.error_state, .arguments.quiet = true};
  REQUIRE(setenv("XDG_CONFIG_HOME", ".", 1) == 0 && mkdir("centrik", S_IRWXU) == 0);
  write_file("centrik/config.ini", sample->first);
  REQUIRE(centrik_context_create(&session.context) == CENTRIK_OK);
  centrik_status status = settings_apply(&session);
  centrik_context_destroy(session.context);
  arena_rewind(&session.arena, NULL);
  *arena->error_state = session.error_state;
  return status;
}
