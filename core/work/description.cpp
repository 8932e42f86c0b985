#include "core/work/description.hpp"

#include <boost/algorithm/hex.hpp>

#include "core/work/files.hpp"
#include "core/work/work.hpp"

namespace vkdyno::core {
namespace {

constexpr Rule constants_rule{.max_items = 4096, .single_ok = true};
constexpr Rule few{.max_length = 1024, .max_items = 256, .single_ok = true};
constexpr Rule dimensions{.max_items = 3, .single_ok = true};
constexpr Rule sweep_rule{.min_items = 1, .max_items = max_cases, .single_ok = true};

void describe_scratch(Codec& codec, bool& scratch) {
  codec.sparse("scratch", scratch, "It only passes values between steps, and is not compared.");
}

void describe_contents(Codec& codec, Contents& contents) {
  codec.optional("fill", contents.fill,
                 "One value for all, or a formula in which `i` is the index and `random` is from 0 "
                 "to 1.");
  codec.sparse("values", contents.values, "The numbers, one by one.", {.max_items = 1U << 20U});
  codec.sparse("file", contents.file,
               "A file that holds the numbers' bytes, or a NumPy array (.npy). `${FORMULA}` in its "
               "name is filled in.",
               path_rule);
  const int sources =
      (contents.fill ? 1 : 0) + (contents.values.empty() ? 0 : 1) + (contents.file.empty() ? 0 : 1);
  codec.check(sources <= 1, {}, "takes only one of `fill`, `values` and `file`");
}

void inherit(DispatchSpec& step, DispatchSpec defaults) {
  if (step.shader.empty()) step.shader = defaults.shader;
  if (step.entry.empty()) step.entry = defaults.entry;
  step.defines.merge(defaults.defines);
  step.spec.merge(defaults.spec);
  step.spec_bytes.merge(defaults.spec_bytes);
  step.push.merge(defaults.push);
  if (step.push_bytes.empty()) step.push_bytes = defaults.push_bytes;
  step.bind.merge(defaults.bind);
  if (!step.has_size()) {
    step.groups = defaults.groups;
    step.invocations = defaults.invocations;
    step.indirect = defaults.indirect;
  }
  if (step.local_size.empty()) step.local_size = defaults.local_size;
  if (!step.subgroup_size) step.subgroup_size = defaults.subgroup_size;
  if (!step.full_subgroups) step.full_subgroups = defaults.full_subgroups;
  if (!step.varying_subgroups) step.varying_subgroups = defaults.varying_subgroups;
  if (!step.robust_buffers) step.robust_buffers = defaults.robust_buffers;
  if (!step.robust_images) step.robust_images = defaults.robust_images;
  if (!step.repeat) step.repeat = defaults.repeat;
}

}  // namespace

std::vector<DispatchSpec> Description::all_steps() const {
  std::vector<DispatchSpec> all = steps.empty() ? std::vector<DispatchSpec>(1) : steps;
  for (DispatchSpec& step : all) inherit(step, static_cast<const DispatchSpec&>(*this));
  return all;
}

void Description::for_each_file(FunctionRef<void(std::string& path, FileKind kind)> visit) {
  const auto offer = [&](std::string& path, FileKind kind) {
    if (!path.empty()) visit(path, kind);
  };
  offer(shader, FileKind::shader);
  for (DispatchSpec& step : steps) offer(step.shader, FileKind::shader);
  for (auto& [name, path] : each) offer(path, FileKind::shader);
  for (auto& [name, buffer] : buffers) offer(buffer.file, FileKind::contents);
  for (auto& [name, image] : images) offer(image.file, FileKind::contents);
  for (Expectation& expectation : expect) offer(expectation.file, FileKind::contents);
}

void transcode(Codec& codec, HexBytes& value, const Rule& rule) {
  std::string digits = boost::algorithm::hex_lower(value.bytes);
  codec.visit(digits, rule);
  if (!codec.reading()) return;
  try {
    value.bytes = boost::algorithm::unhex(digits);
  } catch (const boost::algorithm::hex_decode_error&) {
    codec.check(false, {}, "must be two hexadecimal digits for each byte");
  }
}

void describe(Codec& codec, BufferSpec& buffer) {
  codec.type("Buffer");
  codec.optional("type", buffer.type, "Of its numbers; by default what the shader declares.");
  codec.optional("count", buffer.count, "The length of the array that the shader leaves open.");
  codec.optional("bytes", buffer.bytes, "Its size, in place of `count`.");
  describe_contents(codec, buffer);
  codec.sparse("addresses", buffer.addresses,
               "Device addresses that it holds, by byte offset: `&BUFFER` or `&BUFFER + BYTES`.");
  codec.optional("written", buffer.written, "How many of its bytes the kernel must write.");
  describe_scratch(codec, buffer.scratch);
  codec.check(!buffer.count || !buffer.bytes, "bytes", "cannot go with `count`");
}

void describe(Codec& codec, ImageSpec& image) {
  codec.type("Image");
  codec.sparse("format", image.format,
               "As in Vulkan, such as `R8G8B8A8_UNORM`; by default what the shader declares.");
  codec.sparse("size", image.size, "Its width, height and depth, in texels.", dimensions);
  codec.optional("layers", image.layers, "Of an array image. A cube has six.");
  codec.optional("mip_levels", image.mip_levels, "By default one.");
  describe_contents(codec, image);
  describe_scratch(codec, image.scratch);
}

void describe(Codec& codec, SamplerSpec& sampler) {
  constexpr Rule lod{.min = 0, .max = 1e6};
  codec.type("Sampler");
  codec.optional("mag_filter", sampler.mag_filter, "For magnification.");
  codec.optional("min_filter", sampler.min_filter, "For minification.");
  codec.optional("mip_filter", sampler.mip_filter, "Between mip levels.");
  codec.sparse("address", sampler.address,
               "What lies past the edges, for all axes or for each; by default `clamp_to_edge`.",
               dimensions);
  codec.optional("border", sampler.border, "The colour for `clamp_to_border`.");
  codec.optional("min_lod", sampler.min_lod, "The lowest level of detail.", lod);
  codec.optional("max_lod", sampler.max_lod, "The highest level of detail.", lod);
  codec.sparse("unnormalized", sampler.unnormalized, "Coordinates count texels.");
  codec.optional("compare", sampler.compare, "The comparison of a shadow sampler.");
  codec.check(sampler.min_lod <= sampler.max_lod, "max_lod", "must be at least `min_lod`");
}

void describe(Codec& codec, BindSpec& bound) {
  codec.type("Bound", "name");
  codec.required("name", bound.name, "The name of a buffer, an image or a sampler.", name_rule);
  codec.optional("offset", bound.offset, "The byte of the buffer at which the range starts.");
  codec.optional("bytes", bound.bytes, "The range's size; by default the rest of the buffer.");
  codec.sparse("format", bound.format, "Of a texel buffer; by default what the shader declares.");
  codec.sparse("sampler", bound.sampler, "The sampler that is combined with the image.");
  codec.optional("mip", bound.mip, "The image's first mip level that the shader sees.");
}

void describe(Codec& codec, Expectation& expectation) {
  codec.type("Expectation");
  codec.sparse("buffer", expectation.buffer, "The buffer's name.");
  codec.sparse("image", expectation.image, "The image's name, in place of `buffer`.");
  codec.optional("offset", expectation.offset, "The byte at which the numbers start.");
  codec.optional("type", expectation.type, "Of the numbers; by default the buffer's.");
  codec.optional("first", expectation.first, "The index of the first number to check.");
  codec.optional("count", expectation.count, "How many to check; by default all that are given.");
  describe_contents(codec, expectation);
  codec.optional("file_bytes", expectation.file_bytes, "The size that `file` must have.");
  codec.sparse("tolerance", expectation.tolerance, "The difference that is allowed.", {.min = 0});
  codec.sparse("relative_tolerance", expectation.relative_tolerance,
               "More difference that is allowed, as a fraction of the expected value.", {.min = 0});
  codec.sparse("close", expectation.close,
               "In place of tolerances: floats must be as close as those of the sides of a pair.");
  codec.check(expectation.buffer.empty() != expectation.image.empty(), {},
              "needs one of `buffer` and `image`");
  codec.check(!expectation.close || expectation.tolerance + expectation.relative_tolerance == 0,
              "close", "cannot go with a tolerance");
  codec.check(!expectation.file_bytes || !expectation.file.empty(), "file_bytes", "needs `file`");
  codec.check(expectation.given(), {}, "needs one of `fill`, `values` and `file`");
}

void describe(Codec& codec, DispatchSpec& step) {
  constexpr Rule robustness{.max = 2};
  codec.type("Step");
  codec.sparse("shader", step.shader,
               "One of the files: SPIR-V (.spv), its assembly (.spvasm), or else GLSL.", path_rule);
  codec.sparse("entry", step.entry, "The entry point; by default the module's first for compute.");
  codec.sparse("defines", step.defines, "GLSL macros. `${FORMULA}` in a value is filled in.",
               {.max_length = 4096, .max_items = 1024});
  codec.sparse("spec", step.spec, "Specialization constants, by name or id.", constants_rule);
  codec.sparse(
      "spec_bytes", step.spec_bytes,
      "The bytes of specialization constants in hexadecimal, by id. `spec` overrides them.",
      {.max_length = 16, .max_items = 4096});
  codec.sparse("push", step.push,
               "Push constants, by name or byte offset. `&BUFFER` or `&BUFFER + BYTES` is a device "
               "address.",
               constants_rule);
  codec.sparse("push_bytes", step.push_bytes,
               "The bytes of the push constants in hexadecimal. `push` overrides them.",
               {.max_length = 8192});
  codec.sparse(
      "bind", step.bind,
      "What a descriptor is bound to, by its name, BINDING or SET.BINDING. A list fills an "
      "array of descriptors.",
      few);
  codec.sparse("groups", step.groups, "Workgroups in x, y and z.", dimensions);
  codec.sparse("invocations", step.invocations,
               "Invocations in x, y and z, which are rounded up to whole workgroups.", dimensions);
  codec.optional("indirect", step.indirect,
                 "The buffer, and the offset in it, that holds the three counts of workgroups.");
  codec.sparse("local_size", step.local_size,
               "The size of a workgroup in x, y and z, in place of the shader's own.", dimensions);
  codec.optional("subgroup_size", step.subgroup_size, "The subgroup size to require.");
  codec.optional("full_subgroups", step.full_subgroups, "Require full subgroups.");
  codec.optional("varying_subgroups", step.varying_subgroups, "Allow any subgroup size.");
  codec.optional("robust_buffers", step.robust_buffers,
                 "1 for robustBufferAccess, and 2 for robustBufferAccess2.", robustness);
  codec.optional("robust_images", step.robust_images,
                 "1 for robustImageAccess, and 2 for robustImageAccess2.", robustness);
  codec.optional("repeat", step.repeat, "How often to dispatch it in one sample.");
  codec.check(step.groups.empty() || step.invocations.empty(), "invocations",
              "cannot go with `groups`");
  codec.check(!step.indirect || (step.groups.empty() && step.invocations.empty()), "indirect",
              "cannot go with `groups` or `invocations`");
}

void describe(Codec& codec, Choice& choice) {
  codec.type("Choice");
  codec.sparse("params", choice.params,
               "It holds for the cases that have these; by default for all.",
               {.max_items = max_params});
  codec.required("choice", choice.choice, "A value for each tuned name.",
                 {.max_items = max_params});
  codec.sparse("overall", choice.overall,
               "It was the best single setting of other shapes, and is no reference in tuning.");
}

void describe(Codec& codec, Description& description) {
  describe(codec, static_cast<DispatchSpec&>(description));
  codec.sparse("steps", description.steps,
               "Dispatches over shared buffers, timed as one span. The fields above are their "
               "defaults.",
               {.max_items = 256});
  codec.sparse("each", description.each,
               "In place of `shader`: many shaders that share this description and these files, by "
               "the names of their series.",
               path_rule);
  codec.sparse("skipped", description.skipped,
               "Files that were left out of `each`, to be reported.", path_rule);
  codec.sparse("include_dirs", description.include_dirs,
               "Folders of the files where #include looks.", few);
  codec.sparse("target_env", description.target_env,
               "`vulkan1.0` to `vulkan1.4`, `vulkan1.1spv1.4`, or `spv1.0` to `spv1.6`.");
  codec.sparse("optimize", description.optimize, "Flags of spirv-opt, such as `-O` or `-Os`.", few);
  codec.sparse("buffers", description.buffers,
               "By name. Without `bind`, that is its descriptor's name, BINDING or SET.BINDING.",
               {.max_items = 256});
  codec.sparse("images", description.images, "By name, as buffers are.", {.max_items = 256});
  codec.sparse("samplers", description.samplers, "By name, as buffers are.", {.max_items = 256});
  codec.sparse("uniforms", description.uniforms, "Members of buffer blocks, by name.",
               constants_rule);
  codec.sparse("work", description.work,
               "What one sample does, by unit: `FLOP` adds a metric in FLOP/s, and `B` one in B/s.",
               {.max_items = 8});
  codec.sparse("expect", description.expect, "What the buffers must hold after a sample.", few);
  codec.sparse("cold_cache", description.cold_cache,
               "Flush the device's caches before each sample.");
  codec.sparse("calls", description.calls,
               "How often a program runs it. A job's total is weighted by this.", {.min = 0});
  codec.sparse("tune", description.tune, "Like `params`, but one value of each is to be chosen.",
               sweep_rule);
  codec.sparse("where", description.where, "Formulas that must hold for a case to be run.", few);
  codec.sparse("chosen", description.chosen,
               "The values that tuned names take. The first entry that suits a case counts.",
               {.max_items = max_cases, .single_ok = true});
  codec.check(description.each.empty() || (description.shader.empty() && description.steps.empty()),
              "each", "cannot go with `shader` or `steps`");
}

void describe_params(Codec& codec, Sweep& params, std::vector<Sweep>& shapes) {
  constexpr std::string_view doc =
      "A value for each parameter, or a list of them to sweep. For your own shader it may also be "
      "a "
      "list of such objects, one for each shape.";
  if (!codec.reading() && shapes.empty() && !params.empty()) {
    codec.sparse("params", params, doc, sweep_rule);
    return;
  }
  std::vector<Sweep> all = shapes;
  for (Sweep& shape : all) {
    for (const auto& [name, values] : params) shape[name] = values;
  }
  codec.sparse("params", all, doc, sweep_rule);
  if (!codec.reading()) return;
  if (all.size() == 1) {
    params = std::move(all.front());
  } else {
    shapes = std::move(all);
  }
}

}  // namespace vkdyno::core
