#include "tests/e2e/harness/drivers.hpp"

namespace vkdyno::test {

std::filesystem::path install_lavapipe(const TempDir& folder, const std::string& name,
                                       const std::string& settings) {
  const auto unpacked = folder.write("drivers/.new/environment", settings).parent_path();
  std::filesystem::copy_file(VKDYNO_LAVAPIPE, unpacked / "lvp_icd.json");
  auto build = unpacked.parent_path() / name;
  std::filesystem::rename(unpacked, build);
  return build;
}

}  // namespace vkdyno::test
