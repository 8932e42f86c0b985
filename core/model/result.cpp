#include "core/model/result.hpp"

namespace vkdyno::core {

void describe(Codec& codec, Quantity& quantity) {
  codec.type("Quantity");
  codec.required("benchmark", quantity.benchmark, "The benchmark's name.",
                 {.min_length = 1, .max_length = 1024});
  codec.optional("params", quantity.params, "Its parameters.", {.max_items = max_params});
  codec.required("metric", quantity.metric, "What is measured.", name_rule);
  codec.optional("unit", quantity.unit, "The unit of the values.");
  codec.required("better", quantity.better, "The direction of an improvement.");
}

void describe(Codec& codec, BufferUse& use) {
  codec.type("BufferUse");
  codec.required("name", use.name, "The buffer's name.");
  codec.required("bytes", use.bytes, "Its size.", {.min = 0});
  codec.required("read", use.read, "How many of its bytes the kernel read.", {.min = 0});
  codec.required("written", use.written, "How many of its bytes the kernel wrote.", {.min = 0});
}

void describe(Codec& codec, OutputCheck& check) {
  codec.type("OutputCheck");
  codec.required("match", check.match,
                 "Whether the head wrote what the base wrote. `verified` sides could not be "
                 "compared, but the head meets an expectation of half of each output or more.");
  codec.sparse("detail", check.detail,
               "How the outputs were compared, where they differ, or why they were not compared.",
               message_rule);
  codec.optional("largest_difference", check.largest_difference,
                 "The largest absolute difference between two finite elements.", {.min = 0});
}

void describe(Codec& codec, ResultDetails& details) {
  codec.type("ResultDetails");
  codec.sparse("bad_input", details.bad_input,
               "It failed for a mistake in its description, not for a fault in shader or driver.");
  codec.sparse("buffers", details.buffers, "How much of each buffer a user's kernel touched.",
               {.max_items = 1024});
  codec.optional("output", details.output, "On the head of a pair: how the two outputs compare.");
  codec.optional("threshold", details.threshold,
                 "The least change that counts, for a benchmark that is noisy by nature.",
                 {.min = 0, .max = 1});
  codec.sparse("resolution", details.resolution,
               "What the device's timer resolved, as a fraction of the value.", {.min = 0});
  codec.sparse("calls", details.calls, "How often the captured program dispatched this kernel.",
               {.min = 0});
  constexpr Rule long_text{.max_length = 256U << 20U, .multiline = true};
  codec.sparse("shader_table", details.shader_table,
               "In compile mode, the statistics of single shaders that are no series, as CSV.",
               long_text);
  codec.sparse("disassembly", details.disassembly,
               "The driver's machine code, if the job asked for it.", long_text);
}

void describe(Codec& codec, Result& result) {
  // Sums of squares of values in this range stay finite.
  constexpr Rule values{.min = -1e100, .max = 1e100, .max_items = max_rounds};

  codec.type("Result");
  describe(codec, static_cast<Quantity&>(result));
  codec.optional("side", result.side, "The side of a paired job that it belongs to.");
  codec.optional("status", result.status, "Only `ok` has a value.");
  codec.sparse("reason", result.reason, "The missing feature, or the cause of the failure.",
               message_rule);
  codec.optional("value", result.value,
                 "The estimate from the rounds. In a report, it may stand for a single round.",
                 values);
  codec.optional("interval", result.interval, "The value's 95% interval; it needs two rounds.");
  codec.optional("rounds", result.rounds, "One value for each independent run.", values);
  codec.sparse(
      "adaptive", result.adaptive,
      "The rounds decided when to stop, and the interval is widened to hold all the same.");
  codec.optional("verified", result.verified, "The output was checked against a reference.");
  codec.sparse("exact", result.exact, "A count with no noise, so that any change is real.");
  codec.optional("warnings", result.warnings, "What to know before trusting it.", warning_rule);
  codec.optional("series", result.series, "The id of its series, given by the daemon.");
  codec.sparse(
      "definition", result.definition,
      "The version of the benchmark and its method. Values of different versions are not compared.",
      {.min = 0});
  codec.sparse("shader_hash", result.shader_hash, "Identifies the code that ran.");
  codec.sparse(
      "size", result.size,
      "The calibrated amount of work in a sample. For a user's kernel, its runs in a sample.",
      {.min = 0});
  codec.optional("clock_reference_ns", result.clock_reference_ns,
                 "The time of the clock guard's reference kernel beside the samples.", {.min = 0});
  codec.sparse("samples_ns", result.samples_ns, "The timed spans of each round.", {.min = 0});
  describe(codec, static_cast<ResultDetails&>(result));

  codec.check(!result.has_numbers() || result.status == Status::ok, "status",
              "must be \"ok\" for a result that has values");
}

}  // namespace vkdyno::core
