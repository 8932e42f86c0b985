// Kernels with planted settings, and a folder in which to tune them.
#pragma once

#include <format>

#include "core/os/disk.hpp"
#include "tests/e2e/harness/daemon.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {

/// Every WAY but 1 repeats its work several times over. SPARE changes nothing.
inline constexpr const char* planted = R"(#version 450
#ifndef WAY
#define WAY 0
#endif
#extension GL_ARB_shader_clock : enable
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) writeonly buffer B { uint b[]; };
void main() {
  const uint i = gl_GlobalInvocationID.x;
  uint x = a[i];
#if WAY == 2
  b[i] = x;
#elif WAY == 3
  this does not compile;
#elif WAY == 4
  while (true) b[i] = ++x;
#elif WAY < 0
  b[i] = clock2x32ARB().x - WAY;
#elif WAY == 5
  b[i + 1000000] = x;
#else
  for (uint turn = 0; turn < (WAY == 1 ? 1 : 12 + WAY); ++turn) {
    uint y = x;
    for (uint k = 0; k < 300; ++k) y = y * y + k;
    b[i] = y;
    x = a[i] + (y >> 31 >> 1);
  }
#endif
}
#if defined(SPARE) && 0
#endif
)";

/// A workgroup has a tile of 64 numbers, and each invocation writes one of them.
inline constexpr const char* tiled = R"(#version 450
layout(local_size_x = 32, local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 32;
layout(constant_id = 1) const uint ORDER = 0;
layout(constant_id = 2) const uint SHIFT = 0;
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) writeonly buffer B { uint b[]; };
void main() {
  const uint i = gl_WorkGroupID.x * 64 + (gl_LocalInvocationID.x ^ ORDER) % WIDTH;
  b[i] = a[i] + 1 + SHIFT;
}
)";

inline constexpr std::string_view tuned_sizes =
    R"("shader": "k.comp", "groups": 64, "buffers": {"a": {"count": 4096, "fill": "i"}, "b": {"count": 4096}})";

struct Tuner : Sandbox {
  Tuner() { write("k.comp", planted); }

  void describe(std::string_view more) const {
    write("k.json", std::format("{{{}, {}}}\n", tuned_sizes, more));
  }

  std::string saved() const { return core::read_file(path() / "k.json", 9999); }

  core::Job tune(Arguments more = {}, int status = 0) const {
    more.insert(more.begin(), {"tune", "k.json", "--json", "--rounds", "2"});
    const auto finished = vkdyno(more);
    INFO(finished.err);
    CHECK(finished.status == status);
    return core::from_json<core::Job>(finished.out, core::ReadMode::trusted);
  }
};

inline core::Params way(std::int64_t number) {
  return {{"WAY", number}};
}

inline const core::RankedSetting& entry_of(const core::Tuning& tuning, const core::Params& choice) {
  const auto found = std::ranges::find(tuning.ranking, choice, &core::RankedSetting::choice);
  REQUIRE(found != tuning.ranking.end());
  return *found;
}

}  // namespace vkdyno::test
