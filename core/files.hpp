// The files that travel with a job. Nothing else can be included or read, so no job names a path of
// the machine that runs it.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/codec.hpp"
#include "core/function_ref.hpp"

namespace vkdyno::core {

/// Bytes by path. A path is relative and plain: "lib/common.glsl".
using Files = std::map<std::string, std::string>;

inline constexpr std::size_t max_files = 20'000;
inline constexpr std::size_t max_file_bytes = 16U << 20U;
inline constexpr Rule path_rule{.max_length = 1024, .max_items = max_files};
inline constexpr Rule source_rule{
    .max_length = max_file_bytes, .max_items = max_files, .multiline = true};

/// Adds the fields `files`, for text, and `binary_files`, for the others in base64.
void describe_files(Codec& codec, Files& files);

/// "lib" for "lib/common.glsl", and nothing for "common.glsl".
std::string_view folder_of(std::string_view path);

/// The plain form of a path that starts at `folder`. Empty when it is absolute or climbs out.
std::optional<std::string> path_from(std::string_view folder, std::string_view path);

/// Throws `invalid`, which says whether the path leaves the files or is just not among them.
const Files::value_type& file_at(const Files& files, std::string_view path,
                                 std::string_view folder = {});

/// A text file as parsers want it: with no byte-order mark, and with lines that end in LF. Throws
/// `invalid` for UTF-16.
std::string plain_text(std::string_view bytes, std::string_view name);

/// Where `#include "name"` looks, in order: beside the includer, in each folder, and at the top.
std::vector<std::string> include_candidates(std::string_view name, std::string_view includer,
                                            std::span<const std::string> folders);

/// Gives a file's bytes, or null when there is none.
using FindFile = FunctionRef<const std::string*(const std::string& path)>;

/// The paths of all that a GLSL text may include, however deep and under whatever condition.
/// Missing files are left to the compiler, which knows whether they are needed.
std::vector<std::string> included_paths(std::string_view path, std::string_view text,
                                        std::span<const std::string> folders, FindFile find);

}  // namespace vkdyno::core
