// The description of a kernel, which is a user's own shaders: what to compile, bind, dispatch and
// expect. Its fields lie flat in a `Work`, and a description file holds the same ones.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/number_type.hpp"
#include "core/json/codec.hpp"
#include "core/work/params.hpp"
#include "core/work/sampler_modes.hpp"

namespace vkdyno::core {

/// The rate that a kernel gets when it states no work: the bytes that it touched, over its time.
/// It falls when a kernel learns to read less, so no verdict may rest on it.
inline constexpr std::string_view touched_bandwidth_metric = "touched_bandwidth";

/// A number, or a formula over the parameters (engine/sources/shader/formula.hpp). Where a constant
/// or a buffer takes a device address, it may be "&BUFFER" or "&BUFFER + BYTES".
using Amount = Scalar;

/// Values by the name, or the number, that the shader gives them. A list fills a vector or array.
using Constants = std::map<std::string, std::vector<Amount>>;

/// Bytes that JSON holds as two hexadecimal digits each.
struct HexBytes {
  std::string bytes;

  bool operator==(const HexBytes&) const = default;

  bool empty() const { return bytes.empty(); }
};

/// A run of numbers. At most one source is set.
struct Contents {
  std::optional<Amount> fill;
  std::vector<Amount> values;
  std::string file;

  bool operator==(const Contents&) const = default;

  bool given() const { return fill || !values.empty() || !file.empty(); }
};

struct BufferSpec : Contents {
  std::optional<NumberType> type;
  std::optional<Amount> count;
  std::optional<Amount> bytes;
  std::map<std::string, std::string> addresses;  ///< By the byte offset at which they are held.
  std::optional<Amount> written;
  bool scratch = false;

  bool operator==(const BufferSpec&) const = default;
};

/// The shader says whether it has one, two or three dimensions, and is an array or a cube.
struct ImageSpec : Contents {
  std::string format;
  std::vector<Amount> size;
  std::optional<Amount> layers;
  std::optional<Amount> mip_levels;
  bool scratch = false;

  bool operator==(const ImageSpec&) const = default;
};

struct SamplerSpec {
  Filter mag_filter = Filter::nearest;
  Filter min_filter = Filter::nearest;
  Filter mip_filter = Filter::nearest;
  std::vector<AddressMode> address;  ///< By axis. The last one serves the remaining axes.
  BorderColor border = BorderColor::float_transparent_black;
  double min_lod = 0;
  double max_lod = 1000;
  bool unnormalized = false;
  std::optional<CompareOp> compare;

  bool operator==(const SamplerSpec&) const = default;
};

/// What one descriptor is bound to: a buffer or a range of it, an image, or a sampler.
struct BindSpec {
  std::string name;
  std::optional<Amount> offset;
  std::optional<Amount> bytes;
  std::string format;   ///< Of a texel buffer.
  std::string sampler;  ///< Of a combined image sampler.
  std::optional<Amount> mip;

  bool operator==(const BindSpec&) const = default;
};

/// It names either a buffer or an image.
struct Expectation : Contents {
  std::string buffer;
  std::string image;
  std::optional<Amount> offset;
  std::optional<NumberType> type;
  std::optional<Amount> first;
  std::optional<Amount> count;
  double tolerance = 0;
  double relative_tolerance = 0;
  bool close = false;
  std::optional<Amount> file_bytes;

  bool operator==(const Expectation&) const = default;
};

/// One dispatch.
struct DispatchSpec {
  std::string shader;
  std::string entry;
  std::map<std::string, Scalar> defines;
  Constants spec;
  std::map<std::string, HexBytes> spec_bytes;
  Constants push;
  HexBytes push_bytes;
  std::map<std::string, std::vector<BindSpec>> bind;
  std::vector<Amount> groups;
  std::vector<Amount> invocations;
  std::optional<BindSpec> indirect;
  std::vector<Amount> local_size;
  std::optional<Amount> subgroup_size;
  std::optional<bool> full_subgroups;
  std::optional<bool> varying_subgroups;
  std::optional<std::uint32_t> robust_buffers;  ///< 1 is robustBufferAccess, 2 robustBufferAccess2.
  std::optional<std::uint32_t> robust_images;   ///< 1 is robustImageAccess, 2 robustImageAccess2.
  std::optional<Amount> repeat;

  bool operator==(const DispatchSpec&) const = default;

  bool has_size() const { return !groups.empty() || !invocations.empty() || indirect; }
};

/// The values of the tuned names, for the cases that have these parameters.
struct Choice {
  Params params;
  Params choice;
  /// It won on other shapes, so nothing says that it is right for a new one.
  bool overall = false;

  bool operator==(const Choice&) const = default;
};

/// Its own dispatch fields are the only step, or else the defaults of `steps`.
struct Description : DispatchSpec {
  std::vector<DispatchSpec> steps;
  std::map<std::string, std::string> each;
  std::vector<std::string> skipped;
  std::vector<std::string> include_dirs;
  std::string target_env;
  std::vector<std::string> optimize;
  std::map<std::string, BufferSpec> buffers;
  std::map<std::string, ImageSpec> images;
  std::map<std::string, SamplerSpec> samplers;
  Constants uniforms;
  std::map<std::string, Amount> work;
  std::vector<Expectation> expect;
  bool cold_cache = false;
  std::int64_t calls = 0;
  /// `params` where that is a list. The entry's own sweep overrides each of them.
  std::vector<Sweep> shapes;
  Sweep tune;
  std::vector<std::string> where;
  std::vector<Choice> chosen;

  bool operator==(const Description&) const = default;

  /// Each with the defaults filled in.
  std::vector<DispatchSpec> all_steps() const;

  enum class FileKind { shader, contents };
  /// Visits each path that is not empty. One that holds `${` stands for a file in each case.
  void for_each_file(FunctionRef<void(std::string& path, FileKind kind)> visit);
};

void transcode(Codec& codec, HexBytes& value, const Rule& rule);
void describe(Codec& codec, BufferSpec& buffer);
void describe(Codec& codec, ImageSpec& image);
void describe(Codec& codec, SamplerSpec& sampler);
void describe(Codec& codec, BindSpec& bound);
void describe(Codec& codec, Expectation& expectation);
void describe(Codec& codec, DispatchSpec& step);
void describe(Codec& codec, Choice& choice);
void describe(Codec& codec, Description& description);

/// Adds the field `params`. One object is read into `params`, and a list of several into `shapes`.
void describe_params(Codec& codec, Sweep& params, std::vector<Sweep>& shapes);

}  // namespace vkdyno::core
