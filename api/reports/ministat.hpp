// The text that ministat prints, which Mesa's developers paste into commit messages.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace vkdyno::api {

inline constexpr std::size_t ministat_fewest = 3;

struct NamedSet {
  std::string_view name;
  std::span<const double> values;  ///< Rounds or jobs, never samples.
};

/// The legend, the table and the test. Throws `invalid` for a set below `ministat_fewest`.
std::string ministat_text(const NamedSet& before, const NamedSet& after, double confidence = 0.95);

}  // namespace vkdyno::api
