#include <exception>
#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "cli/host/terminal.hpp"

int main(int argc, char** argv) {
  namespace cli = warpsim::cli;
  try {
    cli::end_as(cli::run_command_line(std::vector<std::string>(argv + 1, argv + argc)));
  } catch (const cli::Stopped& stopped) {
    if (*stopped.what() != '\0') cli::say(stopped.what());
    cli::end_as(stopped.ending());
  } catch (const std::exception& error) {
    cli::say(error.what());
    return cli::kRefused;
  }
}
