// A corpus is one benchmark, made of the pipelines of Fossilize archives. Its results are totals
// over its shaders.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/model/driver_statistics.hpp"
#include "core/model/shader_table.hpp"

namespace vkdyno::core {

/// First the count of its shaders, with the table, and then the total of each statistic whose
/// direction is known. Each table is a round, and the first is the one that is kept. Where every
/// pipeline was skipped, the only result is an `unsupported` count.
///
/// A total's `definition` stands for the set of its shaders. So a trend never takes a shader that
/// dropped out for an improvement.
std::vector<Result> corpus_results(const std::string& name, std::span<const ShaderTable> rounds,
                                   const Directions& directions);

/// The names of the shaders that both sorted tables have, with other statistics or other code.
std::vector<std::string> differing_shaders(const ShaderTable& one, const ShaderTable& other);

}  // namespace vkdyno::core
