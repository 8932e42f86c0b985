// One case of a user's kernel, while it is planned.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/work/description.hpp"
#include "core/work/files.hpp"
#include "core/work/work.hpp"
#include "engine/sources/shader/formula.hpp"
#include "engine/sources/shader/scratch_files.hpp"

namespace vkdyno::engine {

/// Matches a description's keys with what its shaders declare, and remembers both, so that a key
/// that meant nothing to any of them is an error.
class Keys {
 public:
  explicit Keys(std::string kind) : kind_(std::move(kind)) {}

  /// The entry under one of the names, or null.
  template <class Map>
  const Map::value_type* find(const Map& given, std::span<const std::string> names) {
    const typename Map::value_type* found = nullptr;
    for (const std::string& name : names) {
      if (!name.empty()) known_.insert(name);
      const auto entry = given.find(name);
      if (entry == given.end() || &*entry == found) continue;
      if (found != nullptr) refuse_both(found->first, name);
      found = &*entry;
    }
    return found;
  }

  template <class Map>
  void require_known(const Map& given) const {
    for (const auto& entry : given) {
      if (!known_.contains(entry.first)) refuse_unknown(entry.first);
    }
  }

 private:
  [[noreturn]] void refuse_both(const std::string& one, const std::string& other) const;
  [[noreturn]] void refuse_unknown(const std::string& key) const;

  std::string kind_;
  std::set<std::string> known_;
};

struct Context {
  const core::Work& work;
  const core::Description& description;
  Scope scope;
  std::shared_ptr<ScratchFiles> scratch = std::make_shared<ScratchFiles>();  ///< Of the whole job.
  Keys spec{"specialization constant"};
  Keys push{"push constant"};
  Keys uniforms{"block member"};
  Keys descriptors{"descriptor"};
  Keys buffers{"buffer"};
  Keys images{"image"};
  Keys samplers{"sampler"};
  std::map<std::string, bool> macros;  ///< Those that GLSL was given, and whether any names them.
  std::set<std::string> macro_params;  ///< The parameters among those.

  /// The job's file at a path of the description, with its formulas filled in.
  const core::Files::value_type& file(const std::string& path);
};

[[noreturn]] void refuse_description(const std::string& problem);

/// A size or an offset past any device's memory, and far from overflow.
inline constexpr std::uint64_t vast_size = std::uint64_t{1} << 50U;

}  // namespace vkdyno::engine
