#include "core/files.hpp"

#include <algorithm>
#include <filesystem>
#include <format>
#include <set>

#include <openssl/asn1.h>
#include <openssl/evp.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace vkdyno::core {
namespace {

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), unsigned_bytes(bytes),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string text) {
  std::erase_if(text, [](char c) { return c == '\n' || c == '\r' || c == ' '; });
  const std::size_t padding = text.size() - std::min(text.find('='), text.size());
  std::string bytes(text.size() / 4 * 3, '\0');
  if (text.size() % 4 != 0 || padding > 2 || (padding > 0 && text.back() != '=') ||
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), unsigned_bytes(text),
                      static_cast<int>(text.size())) != static_cast<int>(bytes.size())) {
    return std::nullopt;
  }
  bytes.resize(bytes.size() - padding);
  return bytes;
}

/// Whether a JSON string can carry it unchanged. With no output, OpenSSL only checks the UTF-8.
bool is_text(std::string_view bytes) {
  return bytes.find('\0') == std::string_view::npos &&
         ASN1_mbstring_copy(nullptr, unsigned_bytes(bytes), static_cast<int>(bytes.size()),
                            MBSTRING_UTF8, B_ASN1_UTF8STRING) > 0;
}

/// The name in a line's `#include`, if it has one.
std::string_view included_name(std::string_view line) {
  constexpr std::string_view keyword = "include";
  const std::size_t hash = line.find('#');
  if (hash == std::string_view::npos || line.find("//") < hash) return {};
  line = trim(line.substr(hash + 1));
  if (!line.starts_with(keyword)) return {};
  line = trim(line.substr(keyword.size()));
  if (!line.starts_with('"') && !line.starts_with('<')) return {};
  return line.substr(1, line.find_first_of("\">", 1) - 1);
}

}  // namespace

void describe_files(Codec& codec, Files& files) {
  Files text;
  Files binary;
  for (const auto& [path, bytes] : files) {
    if (is_text(bytes)) {
      text.emplace(path, bytes);
    } else {
      binary.emplace(path, to_base64(bytes));
    }
  }
  Rule encoded = source_rule;
  encoded.max_length = max_file_bytes / 2 * 3;
  codec.sparse("files", text, "Text files, by relative path. No other file can be read.",
               source_rule);
  codec.sparse("binary_files", binary, "More files, in base64.", encoded);
  if (!codec.reading()) return;

  const auto add = [&](const char* field, const std::string& path, std::string bytes) {
    const auto plain = path_from({}, path);
    if (!plain || plain->empty()) {
      codec.check(false, field, in_quotes(path) + " must be a relative path that stays inside");
    } else if (!files.emplace(*plain, std::move(bytes)).second) {
      codec.check(false, field, in_quotes(path) + " is given twice");
    }
  };
  for (auto& [path, content] : text) add("files", path, std::move(content));
  for (auto& [path, content] : binary) {
    auto bytes = from_base64(std::move(content));
    if (!bytes) codec.check(false, "binary_files", in_quotes(path) + " is not valid base64");
    add("binary_files", path, std::move(bytes).value_or(""));
  }
}

std::string_view folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::optional<std::string> path_from(std::string_view folder, std::string_view path) {
  std::string slashed(path);
  std::ranges::replace(slashed, '\\', '/');
  const std::string plain = (std::filesystem::path(folder) / slashed).lexically_normal().string();
  if (plain.starts_with('/') || plain == ".." || plain.starts_with("../")) return std::nullopt;
  return plain == "." ? "" : plain;
}

const Files::value_type& file_at(const Files& files, std::string_view path,
                                 std::string_view folder) {
  const auto plain = path_from(folder, path);
  const auto found = plain ? files.find(*plain) : files.end();
  if (found != files.end()) return *found;
  throw Error(ErrorKind::invalid, in_quotes(path) + (plain ? " is not among the job's files"
                                                           : " leaves the job's files"));
}

std::string plain_text(std::string_view bytes, std::string_view name) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw Error(ErrorKind::invalid, std::format("{} is saved as UTF-16; save it as UTF-8", name));
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes.substr(i, 2) != "\r\n") text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return text;
}

std::vector<std::string> include_candidates(std::string_view name, std::string_view includer,
                                            std::span<const std::string> folders) {
  std::vector<std::string> paths;
  const auto look_in = [&](std::string_view folder) {
    if (auto path = path_from(folder, name)) paths.push_back(std::move(*path));
  };
  look_in(folder_of(includer));
  std::ranges::for_each(folders, look_in);
  look_in({});
  return paths;
}

std::vector<std::string> included_paths(std::string_view path, std::string_view text,
                                        std::span<const std::string> folders, FindFile find) {
  std::set<std::string> seen;
  std::vector<std::pair<std::string_view, std::string_view>> pending{{path, text}};
  while (!pending.empty()) {
    const auto [includer, source] = pending.back();
    pending.pop_back();
    for (const std::string_view line : split(source, '\n')) {
      const std::string_view name = included_name(line);
      if (name.empty()) continue;
      for (const std::string& candidate : include_candidates(name, includer, folders)) {
        const std::string* content = find(candidate);
        if (content == nullptr) continue;
        const auto [entry, fresh] = seen.insert(candidate);
        if (fresh) pending.emplace_back(*entry, *content);
        break;
      }
    }
  }
  return {seen.begin(), seen.end()};
}

}  // namespace vkdyno::core
