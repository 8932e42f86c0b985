// The figures of `./dev bench scale` that have targets.
#pragma once

#include "tests/bench/bench.hpp"
#include "tests/bench/scale/baseline.hpp"

namespace vkdyno::bench {

/// Queries on the largest farm, against the baseline and against the smallest.
Figures query_figures(const History& small, const History& large, Baseline& baseline);

/// Trends while more results pour in. It lengthens the history.
Figures busy_figures(History& history);

/// Peak memory so far, and start-up. It stops the daemon.
Figures process_figures(History& history);

double bytes_a_result(const History& history);

}  // namespace vkdyno::bench
