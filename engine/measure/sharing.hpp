// Where a buffer lies in memory moves a kernel's time, in the same way in every process. Two cases
// that are compared cancel that by using the same memory, wherever their buffers agree, and by
// taking turns in it elsewhere.
#pragma once

#include <map>
#include <set>

#include "engine/measure/measurement.hpp"

namespace vkdyno::engine {

/// For each buffer of `borrower` that agrees with one of `lender`, the index of that one. Two agree
/// when they hold the same bytes before every sample, and both are written or neither is.
std::map<std::uint32_t, std::uint32_t> agreeing_buffers(const TimedPlan& lender,
                                                        const TimedPlan& borrower);

/// Whether each plan has given contents that the other lacks. One that only drops or adds an input,
/// or has more of one, still has the same inputs.
bool have_different_inputs(const TimedPlan& one, const TimedPlan& other);

/// The buffers beside the agreeing ones that both plans have, with one index and size, as two
/// captures of a program with random data do. Empty if they take over `most_bytes` together.
std::set<std::uint32_t> exchangeable_buffers(const TimedPlan& lender, const TimedPlan& borrower,
                                             std::uint64_t most_bytes);

enum class Sharing {
  inputs,  ///< Only what nothing writes, so that each side keeps its own output.
  all,
};

/// The buffers that `borrower` can take from `lender`, in the form of agreeing_buffers(). Built-ins
/// do not say what they write, so they share only with their like.
std::map<std::uint32_t, std::uint32_t> shared_buffers(const Measurement& lender,
                                                      const Measurement& borrower, Sharing sharing);

}  // namespace vkdyno::engine
