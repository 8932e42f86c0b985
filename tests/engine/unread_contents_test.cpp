// After the first round, a buffer's file is uploaded only if something reads it.
#include "core/json/json.hpp"
#include "tests/engine/own_work.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

using namespace engine;

constexpr std::size_t count = 1U << 16U;

std::string floats(float value) {
  std::string bytes;
  for (std::size_t i = 0; i < count; ++i) bytes += bytes_of(value);
  return bytes;
}

struct Unread : OwnWork {
  Unread() {
    spec.mode = core::Mode::measure;
    spec.rounds = 2;
  }

  /// The file of `b` holds twos.
  core::Work work(const std::string& body, const std::string& expect) const {
    auto made = core::from_json<core::Work>(
        R"({"name": "k", "shader": "k.comp", "groups": 1024, "expect": [)" + expect + R"(],
            "buffers": {"a": {"count": 65536, "fill": 1}, "b": {"file": "b.bin"}}})");
    made.files = {{"k.comp", shader_with(body)}, {"b.bin", twos}};
    return made;
  }

  std::vector<core::Result> measure(const ProgressSink& on_progress = {}) const {
    return run_job(setup, device, spec, {}, {}, on_progress).results;
  }

  std::vector<core::Result> measure_without_file() const {
    return measure([&](const core::Progress& progress) {
      if (progress.round == 2) std::filesystem::remove(twos.on_disk().path);
    });
  }

  core::File twos = core::File::at(folder.write("b.bin", floats(2)));
};

TEST_CASE_FIXTURE(Unread, "an output's old contents are needed in the first round alone") {
  spec.benchmarks = {work("b[i] = a[i];", R"({"buffer": "b", "fill": 1, "close": true})")};
  const core::Result result = measure_without_file().at(0);
  check_verified(result);
  CHECK(result.rounds.size() == 2);
}

TEST_CASE_FIXTURE(Unread, "contents that a kernel reads are needed in every round") {
  spec.benchmarks = {work("b[i] += a[i];", R"({"buffer": "b", "fill": 3, "close": true})")};
  check_failed(measure_without_file().at(0), "b.bin");
}

TEST_CASE_FIXTURE(Unread, "contents that each round's check reads are kept") {
  spec.benchmarks = {work("if (i > 0) b[i] = a[i];", R"({"buffer": "b", "fill": "(i == 0) + 1"})")};
  check_verified(measure().at(0));
}

TEST_CASE_FIXTURE(Unread, "shared contents are kept for the side that reads them") {
  spec.base = {.benchmarks = {work("b[i] = a[i] > 5 ? b[i] : 3;",
                                   R"({"buffer": "b", "fill": 3, "close": true})")}};
  spec.benchmarks = {work("b[i] += a[i];", R"({"buffer": "b", "fill": 3})")};
  for (const core::Result& result : measure()) check_verified(result);
}

}  // namespace
}  // namespace vkdyno::test
