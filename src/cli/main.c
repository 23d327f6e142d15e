#include "cli/interrupt.h"
#include "cli/run.h"

int main(int argc, char **argv) {
  interrupt_install_handler();
  return run_command_line(argc, argv, (ranks){0});
}
