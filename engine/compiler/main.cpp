// vkdyno-compiler turns GLSL into SPIR-V. It is apart from the runner, so that the driver under
// test never shares a process with our glslang and SPIRV-Tools.
#include <algorithm>
#include <array>
#include <format>

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include "core/text.hpp"
#include "engine/compiler/shader.hpp"
#include "engine/gpu/workload.hpp"
#include "engine/process/channel.hpp"
#include "engine/process/wire.hpp"

namespace vkdyno::engine {
namespace {

class Includes final : public glslang::TShader::Includer {
 public:
  explicit Includes(const Shader& shader) : shader_(shader) {}

  IncludeResult* includeLocal(const char* name, const char*, std::size_t depth) override {
    constexpr std::size_t max_depth = 32;
    const auto found = shader_.includes.find(name);
    if (found == shader_.includes.end() || depth > max_depth) return nullptr;
    return new IncludeResult(name, found->second.data(), found->second.size(), nullptr);
  }
  void releaseInclude(IncludeResult* result) override { delete result; }

 private:
  const Shader& shader_;
};

void set_target(glslang::TShader& unit, int vulkan_minor) {
  constexpr std::array spirv_of{glslang::EShTargetSpv_1_0, glslang::EShTargetSpv_1_3,
                                glslang::EShTargetSpv_1_5, glslang::EShTargetSpv_1_6};
  constexpr std::array vulkan_of{glslang::EShTargetVulkan_1_0, glslang::EShTargetVulkan_1_1,
                                 glslang::EShTargetVulkan_1_2, glslang::EShTargetVulkan_1_3};
  const auto index = static_cast<std::size_t>(std::clamp(vulkan_minor, 0, 3));
  unit.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  unit.setEnvClient(glslang::EShClientVulkan, vulkan_of[index]);
  unit.setEnvTarget(glslang::EShTargetSpv, spirv_of[index]);
}

Spirv compile(const Shader& shader) {
  const auto refuse = [&](std::string_view log) {
    return core::Error(core::ErrorKind::failed,
                       std::format("{} does not compile: {}", shader.name, core::trim(log)));
  };
  std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const auto& [name, value] : shader.defines) {
    preamble += std::format("#define {} {}\n", name, value);
  }
  const char* text = shader.text.data();
  const char* name = shader.name.c_str();
  const auto length = static_cast<int>(shader.text.size());

  glslang::TShader unit(EShLangCompute);
  unit.setStringsWithLengthsAndNames(&text, &length, &name, 1);
  unit.setPreamble(preamble.c_str());
  set_target(unit, shader.vulkan_minor);
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  Includes includes(shader);
  if (!unit.parse(GetDefaultResources(), 450, false, rules, includes)) {
    throw refuse(unit.getInfoLog());
  }
  glslang::TProgram program;
  program.addShader(&unit);
  if (!program.link(rules)) throw refuse(program.getInfoLog());
  Spirv code;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), code);
  return code;
}

}  // namespace
}  // namespace vkdyno::engine

int main(int argc, char** argv) {
  using namespace vkdyno::engine;
  glslang::InitializeProcess();
  serve(argc, argv, [](std::string_view request) {
    return wire::encode(compile(wire::decode<Shader>(request)));
  });
}
