#include "engine/measure/prepare.hpp"

namespace vkdyno::engine {
namespace {

/// Ends an attempt at a plan. It is no std::exception, so that it is not taken for a failure.
struct NotCompiledYet {};

/// Only making a plan tells which shaders it needs. Returns the cases that lacked one, once those
/// shaders have been compiled.
Group plan_or_compile(const Group& cases) {
  const Backend& backend = cases.front()->session.backend();
  std::vector<Shader> lacking;
  const Compile if_compiled = [&](const Shader& shader) {
    if (backend.was_compiled_ahead(shader)) return backend.compile(shader);
    lacking.push_back(shader);
    throw NotCompiledYet{};  // NOLINT(bugprone-std-exception-baseclass)
  };
  Group waiting;
  for (Measurement* one : cases) {
    try {
      one->prepare(if_compiled);
    } catch (const NotCompiledYet&) {
      waiting.push_back(one);
    }
  }
  backend.compile_ahead(lacking);
  return waiting;
}

}  // namespace

void make_plans(const Group& cases, core::FunctionRef<void(const Measurement&)> announce) {
  // Each pass compiles one more shader of each case, and plans the cases from their start again.
  constexpr int most_passes = 8;
  constexpr std::size_t worthwhile = 4;
  Group builtins;
  Group waiting;
  for (Measurement* one : cases) {
    (one->task.own || one->task.definition == 0 ? waiting : builtins).push_back(one);
  }
  for (int pass = 0; pass < most_passes && waiting.size() >= worthwhile; ++pass) {
    if (!waiting.front()->session.backend().compile_ahead) break;
    announce(*waiting.front());
    waiting = plan_or_compile(waiting);
  }
  for (const Group* rest : {&builtins, &waiting}) {
    for (Measurement* one : *rest) {
      announce(*one);
      one->prepare(one->session.backend().compile);
    }
  }
}

}  // namespace vkdyno::engine
