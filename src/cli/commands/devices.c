/* centrik devices */
#include "cli/report/json.h"

#include <stdio.h>

static void print_device(int index, const centrik_device_info *device) {
  printf("%d  %s\n", index, device->name);
  printf("   %s, %d compute units, %.1f GiB, %s double precision\n", device->kind,
         device->compute_units, (double)device->memory_bytes / (1 << 30),
         device->has_double ? "has" : "no");
  printf("   %s, driver %s\n", device->platform, device->driver);
  if (device->unusable) printf("   unusable: %s\n", device->unusable);
}

static json_t *pack_device(int index, const centrik_device_info *device) {
  return json_pack("{si so ss so so si sI sb sb so}", "index", index, "name",
                   pack_text(device->name), "kind", device->kind, "platform",
                   pack_text(device->platform), "driver", pack_text(device->driver),
                   "compute_units", device->compute_units, "memory_bytes",
                   (json_int_t)device->memory_bytes, "has_double", device->has_double, "usable",
                   !device->unusable, "unusable", pack_text(device->unusable));
}

static centrik_status print_devices(session *session, int count) {
  const centrik_device_info **devices = NULL;
  ALLOCATE(&session->arena, devices, count);
  for (int i = 0; i < count; i++) {
    TRY(session_import_error(session, centrik_device_describe(session->context, i, &devices[i])));
  }
  if (!session->arguments.json) {
    for (int i = 0; i < count; i++) print_device(i, devices[i]);
    return CENTRIK_OK;
  }
  json_t *list = json_array();
  for (int i = 0; i < count; i++) list = append_json(list, pack_device(i, devices[i]));
  return print_json(session, json_pack("{so}", "devices", list));
}

centrik_status run_devices(session *session) {
  /* Having no usable device is a failure, but the list shows why. */
  int count = 0;
  centrik_status status =
      session_import_error(session, centrik_device_count(session->context, &count));
  TRY(print_devices(session, count));
  return status;
}
