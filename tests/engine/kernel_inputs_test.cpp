// The inputs of real kernels, all from descriptions.
#include <format>

#include "core/base/text.hpp"
#include "tests/engine/own_work.hpp"
#include "tests/support/checks.hpp"

namespace vkdyno::test {
namespace {

const std::string with_addresses =
    "#extension GL_EXT_buffer_reference : require\n"
    "#extension GL_EXT_buffer_reference_uvec2 : require\n"
    "layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float v[]; };\n";

/// It takes several samples, so buffers must be restored between them.
struct Measured : OwnWork {
  Measured() {
    spec.mode = core::Mode::measure;
    spec.rounds = 1;
  }
};

template <class T>
std::string bytes_of(std::initializer_list<T> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(T)};
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                const std::string& fortran = "False") {
  const std::string header = std::format(
      "{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type, fortran, shape);
  return std::string("\x93NUMPY\x01\0", 8) + bytes_of({static_cast<std::uint16_t>(header.size())}) +
         header + data;
}

}  // namespace

TEST_CASE("inputs: device addresses in push constants, uniforms and buffers") {
  const std::string shader =
      shader_with("Floats(to).v[i] += from.v[i] + list[0].v[i] + list[1].v[i] + extra.v[0];",
                  with_addresses +
                      "layout(push_constant) uniform P { Floats from; uvec2 to; };"
                      "layout(binding = 2) buffer L { Floats list[]; };"
                      "layout(binding = 3) uniform U { Floats extra; };");
  const auto result = Measured().result(shader, R"(
    "groups": 1, "push": {"from": "&x + 4 * 64", "to": "&y"}, "uniforms": {"extra": "&z + 8"},
    "buffers": {"x": {"count": 128, "fill": "i"}, "y": {"count": 64, "fill": 1}, "z": {"count": 64, "fill": 100},
                "list": {"count": 2, "values": ["&x"], "addresses": {"8": "&z"}}},
    "expect": {"buffer": "y", "fill": "1 + 64 + i + i + 200"})");
  check_verified(result);
  CHECK(use_of(result, "x") == core::BufferUse{"x", 512, 512, 0});
  CHECK(use_of(result, "y") == core::BufferUse{"y", 256, 256, 256});
}

TEST_CASE("inputs: an address outside its buffers, or a misaligned one, is never followed") {
  OwnWork own;
  const auto with = [&](const std::string& address) {
    return own.result(
        shader_with("to.v[i] = a[0];",
                    with_addresses + "layout(push_constant) uniform P { Floats to; };"),
        R"("groups": 1, "buffers": {"y": {"count": 65}}, "bind": {"a": "y"}, "push": {"to": )" +
            address + "}");
  };
  CHECK(with(R"("&y + 4")").reason == "");
  for (const char* address : {R"("&y + 8")", R"("&y + 2")", "0", "123456789012"}) {
    check_failed(with(address), "goes out of bounds: it uses a device address");
  }
  check_failed(with(R"("&other")"), "a buffer that is not described");
}

TEST_CASE("inputs: an indirect dispatch takes the counts that an earlier step wrote") {
  Measured own;
  const auto with = [&](int groups) {
    return own
        .results(std::format(
                     R"("steps": [{{"shader": "count.comp", "groups": 4, "defines": {{"N": {}}}}},
                                 {{"shader": "k.comp", "indirect": {{"name": "args", "offset": 4}}}}],
                       "buffers": {{"args": {{"values": [9, 0, 1, 1]}}, "b": {{"count": 1024}}}},
                       "expect": {{"buffer": "b", "fill": "i < 512"}})",
                     groups),
                 {{"count.comp", shader_with("if (i % 64 == 0) atomicAdd(args[1], N);",
                                             "layout(binding = 2) buffer R { uint args[]; };")},
                  {"k.comp", shader_with("b[i] = 1;")}})
        .at(0);
  };
  check_verified(with(2));
  check_failed(with(5), "goes out of bounds");
  check_failed(with(100'000'000), "has 400000000 workgroups in x");
}

TEST_CASE("inputs: ranges of one buffer, and arrays of descriptors") {
  Measured own;
  const std::string shader =
      shader_with("n[i] = uint(parts[0].v[i] + parts[gl_WorkGroupID.x + K].v[i]);",
                  "layout(binding = 2) buffer P { float v[]; } parts[2];"
                  "layout(binding = 3) buffer N { uint n[]; };");
  const auto with = [&](int k, int bytes) {
    return own
        .results(std::format(R"("shader": "k.comp", "groups": 1, "defines": {{"K": {}}},
      "buffers": {{"all": {{"bytes": 1024, "fill": "i"}}}},
      "bind": {{"parts": [{{"name": "all", "bytes": 256}}, {{"name": "all", "offset": 256, "bytes": {}}}],
                "n": {{"name": "all", "offset": 512}}}},
      "expect": {{"buffer": "all", "offset": 512, "count": 64, "fill": "2 * i + 64"}})",
                             k, bytes),
                 {{"k.comp", shader}})
        .at(0);
  };
  const core::Result result = with(1, 256);
  check_verified(result);
  CHECK(use_of(result, "all") == core::BufferUse{"all", 1024, 512, 256});
  check_failed(with(1, 252), "index 63 of parts");
  check_failed(with(2, 256), "index 2 of parts");
}

TEST_CASE("inputs: a range may be shorter than its block, but must hold what is used") {
  OwnWork own;
  const auto with = [&](const std::string& index) {
    return own.result(
        shader_with("b[i] = table[" + index + "];",
                    "layout(binding = 2) buffer T { float table[64]; };"),
        R"("groups": 1, "buffers": {"t": {"bytes": 16}}, "bind": {"table": {"name": "t", "bytes": 16}})");
  };
  CHECK(use_of(with("i % 4"), "t").read == 16);
  check_failed(with("i % 5"), "byte 16 of table");
}

TEST_CASE("inputs: images, samplers and texel buffers") {
  const std::string shader = R"(#version 450
    layout(local_size_x = 2, local_size_y = 2) in;
    layout(binding = 0) uniform sampler2D source;
    layout(binding = 1, r32f) uniform image2D sum;
    layout(binding = 2) uniform samplerBuffer table;
    layout(binding = 3) uniform texture2DArray layers;
    layout(binding = 4) uniform sampler plain;
    void main() {
      ivec2 at = ivec2(gl_GlobalInvocationID);
      float value = 255 * textureLod(source, vec2(0.5), 0).r + texelFetch(table, at.x).g +
                    textureLod(sampler2DArray(layers, plain), vec3(0, 0, 1), 1).r;
      imageStore(sum, at, imageLoad(sum, at) + value);
    })";
  Measured own;
  const auto with = [&](float last) {
    return own
        .results(R"("shader": "k.comp",
      "images": {"source": {"format": "R8_UNORM", "file": "source.npy"}, "sum": {"size": [2, 2], "fill": "i"},
                 "layers": {"format": "R32_SFLOAT", "size": [2, 1], "layers": 2, "mip_levels": 2,
                            "values": [0, 0, 0, 0, 0, 1000]}},
      "samplers": {"source": {"mag_filter": "linear", "min_filter": "linear"}},
      "bind": {"table": {"name": "t", "format": "R16G16_SFLOAT"}}, "buffers": {"t": {"values": [0, 100, 0, 200]}},
      "expect": {"image": "sum", "file": "sum.bin", "tolerance": 0.5})",
                 {{"k.comp", shader},
                  {"source.npy", npy("|u1", "1, 2", "\x10\x30")},
                  {"sum.bin", bytes_of({1132.F, 1233.F, 1134.F, last})}})
        .at(0);
  };
  check_verified(with(1235));
  check_failed(with(1240), "sum[3] is 1235");
}

TEST_CASE("inputs: an image's file must hold all its texels") {
  const auto results = OwnWork().results(
      R"("shader": "k.comp", "images": {"photo": {"file": "rgb.npy"}})",
      {{"k.comp", shader_with("b[i] = imageLoad(photo, ivec2(0)).r;",
                              "layout(binding = 2, rgba8) uniform image2D photo;")},
       {"rgb.npy", npy("|u1", "1, 2, 3", "abcdef")}});
  check_failed(results.at(0), "gives 6 bytes, and image photo has 8");
}

TEST_CASE("inputs: a normalized texel is close to its neighbour, and an integer is not") {
  OwnWork own;
  const auto with = [&](const std::string& image, const std::string& value, int expected) {
    return own.result(shader_with("imageStore(out_image, 0, " + value + ");",
                                  "layout(binding = 2, " + image + " out_image;"),
                      std::format(R"("groups": 1, "images": {{"out_image": {{"size": 1}}}},
                                     "expect": {{"image": "out_image", "fill": {}, "close": true}})",
                                  expected));
  };
  check_verified(with("rgba8) uniform image1D", "vec4(0.2)", 52));
  check_failed(with("rgba8) uniform image1D", "vec4(0.2)", 53), "wrong output");
  check_failed(with("rgba8ui) uniform uimage1D", "uvec4(51)", 52), "wrong output");
}

TEST_CASE("inputs: a workgroup size from outside") {
  OwnWork own;
  const auto with = [&](const std::string& layout, const std::string& value, const char* target) {
    return own.result(
        std::format("#version 450\n{}\nlayout(binding = 0) buffer B {{ uint b[]; }};"
                    "void main() {{ atomicMax(b[0], {}); }}",
                    layout, value),
        std::format(R"("groups": 1, "local_size": ["device.subgroup_size", 3], "target_env": "{}",
                         "buffers": {{"b": {{"values": [0]}}}},
                         "expect": {{"buffer": "b", "fill": "3 * device.subgroup_size"}})",
                    target));
  };
  for (const char* target : {"vulkan1.0", "vulkan1.3"}) {
    const std::string size = "gl_WorkGroupSize.x * gl_WorkGroupSize.y";
    check_verified(with("", "gl_LocalInvocationIndex + 1", target));
    check_verified(with("layout(local_size_x_id = 233, local_size_y_id = 234) in;", size, target));
    check_failed(with("layout(local_size_x = 4) in;", size, target),
                 "cannot change gl_WorkGroupSize");
  }
}

TEST_CASE("inputs: constants as raw bytes, under those that are named") {
  const std::string shader =
      shader_with("b[i] = first + second + scale;",
                  "layout(push_constant) uniform P { uint first; uint second; };"
                  "layout(constant_id = 3) const uint scale = 0;");
  OwnWork own;
  check_verified(own.result(shader, R"("groups": 1, "push_bytes": "0100000002000000ffffffff",
    "push": {"second": 20}, "spec_bytes": {"3": "00010000", "9": "00"}, "expect": {"buffer": "b", "fill": 277})"));
  check_failed(own.result(shader, R"("groups": 1, "push_bytes": "01000000")"),
               "push constants second");
}

TEST_CASE("inputs: with robust access a shader may stray within a buffer only") {
  OwnWork own;
  const std::string fields =
      R"("groups": 1, "robust_buffers": 2, "buffers": {"a": {"count": 16, "fill": 5}},
                                "expect": {"buffer": "b", "fill": "i < 16 ? 5 : 0"})";
  const core::Result result = own.result(shader_with("b[i] = a[i];"), fields);
  check_verified(result);
  CHECK(use_of(result, "a").read == 64);
  check_failed(own.result(shader_with("t[i] = a[i]; b[i] = t[0];", "shared float t[8];"), fields),
               "index 63 of t");
}

TEST_CASE("inputs: shapes, files by formula, and NumPy arrays of any type") {
  OwnWork own;
  const std::string shader = shader_with("if (i < a.length()) b[i] = 2 * a[i];");
  const std::string fields =
      R"("shader": "k.comp", "params": [{"n": 2, "tag": "x"}, {"n": 3, "tag": "y"}], "groups": 1,
    "buffers": {"a": {"file": "${tag}.npy"}, "b": {"count": "n"}}, "expect": {"buffer": "b", "file": "out${n + 1}.npy"})";
  core::Files files{{"k.comp", shader},
                    {"x.npy", npy("<f8", "2,", bytes_of({1.5, -2.0}))},
                    {"out3.npy", npy("<f4", "1, 2", bytes_of({3.F, -4.F}), "True")},
                    {"y.npy", npy(">i2", "3,", std::string("\0\1\0\2\1\0", 6))},
                    {"out4.npy", npy("<i8", "3,", bytes_of<std::int64_t>({2, 4, 512}))}};
  const auto results = own.results(fields, files);
  for (const core::Result& result : results) check_verified(result);
  CHECK(core::case_label("k", results.back().params) == "k{n=3,tag=y}");
  const std::vector<std::pair<std::string, std::string>> bad{
      {npy("<f4", "2, 2", std::string(16, '\0'), "True"), "Fortran order"},
      {npy("<f4", "2,", "abc"), "its header says 8"},
      {npy("<U2", "1,", "abcdefgh"), "has the type"},
      {npy("|O", "1,", "abcdefgh"), "Python objects"},
      {"1.5, -2.0", "no NumPy array"}};
  for (const auto& [bytes, cause] : bad) {
    files["x.npy"] = bytes;
    check_failed(own.results(fields, files).at(0), cause);
  }
}

TEST_CASE("inputs: a file of a buffer's bytes is compared field by field") {
  OwnWork own;
  const auto with = [&](float value, std::uint32_t key) {
    return own
        .results(
            R"("shader": "k.comp", "groups": 1, "buffers": {"2": {"count": 1}},
                          "expect": {"buffer": "2", "offset": 0, "file": "out", "close": true})",
            {{"k.comp", shader_with("total = 1; items[0] = Item(0.1, 0x3F800000);",
                                    "struct Item { float value; uint key; };"
                                    "layout(binding = 2) buffer C { uint total; Item items[]; };")},
             {"out", bytes_of({1U}) + bytes_of({value}) + bytes_of({key})}})
        .at(0);
  };
  check_verified(with(0.10000001F, 0x3F800000));
  check_failed(with(0.11F, 0x3F800000), "wrong output");
  check_failed(with(0.1F, 0x3F800001), "wrong output");
}

TEST_CASE("inputs: every alias and every nested member has a name that works") {
  OwnWork own;
  const std::string shader = shader_with(
      "b[i] = a4[i].x + u.light.gain + u.fog.gain + u.fog.depth + u.lamps[1].gain + pitch + "
      "p.at.depth;",
      "layout(binding = 0) buffer A4 { vec4 a4[]; };"
      "struct S { float gain; float depth; };"
      "layout(binding = 2) uniform U { S light; S fog; S lamps[2]; } u;"
      "layout(push_constant) uniform P { S at; } p;"
      "layout(constant_id = 0) const uint WIDTH = 1; const uint pitch = WIDTH;");
  const auto with = [&](const std::string& uniforms, int count) {
    return own.result(
        shader, std::format(R"("groups": 1, "spec": {{"WIDTH": 20000}}, "push": {{"depth": 300000}},
      "buffers": {{"a": {{"count": {}, "fill": 7}}}}, "uniforms": {{"lamps[1].gain": 5000, {}}},
      "expect": {{"buffer": "b", "fill": 325437}})",
                            count, uniforms));
  };
  check_verified(with(R"("u.light.gain": 10, "fog": [20, 400])", 256));
  check_failed(with(R"("light.gain": 10, "fog": [20, 400])", 4), "index 63 of a4");
  check_failed(with(R"("light.gain": 10, "fog.gain": 20)", 256), "members fog.depth:");
  check_failed(with(R"("light.gain": 10, "fog": [20, 400], "gain": 1)", 256),
               "unknown block member");
}

TEST_CASE("inputs: tuned names take their chosen values, and `where` rules cases out") {
  const auto results = OwnWork().results(
      R"("shader": "k.comp", "groups": 1, "params": {"n": [1, 2, 3]}, "tune": {"T": [10, 20]},
         "chosen": {"params": {"n": 2}, "choice": {"T": 20}}, "where": ["n != 3 && T <= 20"],
         "expect": {"buffer": "b", "fill": "10 * n"}, "work": {"op": 1}, "calls": 7)",
      {{"k.comp", shader_with("b[i] = T;")}});
  REQUIRE(results.size() == 6);
  check_verified(results[0]);
  check_verified(results[2]);
  CHECK(results[2].params.size() == 1);
  CHECK(results[2].calls == 7);
  CHECK(results[4].status == core::Status::unsupported);
}

TEST_CASE("inputs: a parameter sets the specialization constant of its name") {
  const std::string shader = shader_with("b[i] = GAIN + BIAS;",
                                         "layout(constant_id = 0) const uint GAIN = "
                                         "1;\nlayout(constant_id = 1)\nconst uint BIAS = 1;");
  const std::string fields =
      R"("groups": 1, "params": {"GAIN": 20, "BIAS": 3}, "expect": {"buffer": "b", "fill": 23})";
  check_verified(OwnWork().result(shader, fields));
  check_verified(OwnWork().result(shader, fields + R"(, "spec": {"0": "GAIN"})"));
  check_failed(OwnWork().result(shader, R"("groups": 1, "defines": {"GAIN": 2})"),
               "GAIN is a specialization constant");
}

TEST_CASE("inputs: a workgroup has the size of the constant that shares its id") {
  const std::string shader = R"(#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 32;
layout(binding = 0) writeonly buffer B { uint b[]; };
void main() { b[gl_GlobalInvocationID.x] = gl_WorkGroupSize.x + WIDTH; })";
  const auto expecting = [&](int sum, const std::string& more) {
    return OwnWork().result(
        shader,
        std::format(R"("groups": 1, "expect": {{"buffer": "b", "fill": {}}}{})", sum, more));
  };
  check_verified(expecting(64, ""));
  check_verified(expecting(16, R"(, "spec": {"WIDTH": 8})"));
}

TEST_CASE("inputs: a macro that is not defined is named as the cause") {
  check_failed(OwnWork().result(shader_with("", "layout(binding = 2) buffer X {A_TYPE x[];};")),
               "the macro A_TYPE is not defined");

  const core::Result unended = OwnWork().result(
      shader_with("float x = a[i]  // A comment.\n\nb[i] = x * GAIN;", "const float GAIN = 2;"));
  check_failed(unended, "syntax error");
  CHECK(!contains(unended.reason, "macro"));
}

}  // namespace vkdyno::test
