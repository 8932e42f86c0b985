#include "cli/program.hpp"

int main(int argc, char** argv) {
  return static_cast<int>(vkdyno::cli::run_program({argv + 1, argv + argc}));
}
