#include "engine/sources/shader/buffer.hpp"

#include <algorithm>
#include <format>
#include <numeric>

#include "core/base/text.hpp"
#include "core/json/json.hpp"
#include "engine/process/wire.hpp"
#include "engine/sources/shader/npy.hpp"

namespace vkdyno::engine {
namespace {

/// What the host makes of contents that may repeat.
constexpr std::uint64_t tile_bytes = 1U << 16U;

bool has_floats(const BufferView& view) {
  return std::ranges::any_of(view.members, [](const Member& member) {
    return std::ranges::any_of(member.leaves, [](const Leaf& leaf) { return is_float(leaf.type); });
  });
}

}  // namespace

Member open_array(core::NumberType type, std::uint32_t count) {
  Member array{.stride = std::uint64_t{count} * size_of(type), .used = true};
  for (std::uint64_t i = 0; i < count; ++i) array.leaves.push_back({i * size_of(type), type});
  return array;
}

void ShaderBuffer::add_view(BufferView view) {
  if (view.members.empty()) view.members.push_back({.size = 4});
  aliases_.insert(view.names.begin(), view.names.end());
  views_.push_back(std::move(view));
}

void ShaderBuffer::settle(Context& context, FindBuffer find) {
  // The alias that the description names comes first, and a binding's number names them all.
  const bool is_described = context.description.buffers.contains(name_);
  const auto rank = [&](const BufferView& view) {
    return std::tuple(view.kind == BufferView::Kind::indirect, view.offset,
                      !is_described || std::ranges::count(view.names, name_) == 0, !view.used);
  };
  main_ = static_cast<std::size_t>(std::ranges::min_element(views_, {}, rank) - views_.begin());
  given_size_ = stated_size(context);
  if (!given_size_ && has(BufferView::Kind::address)) {
    refuse_description(std::format(
        "an address reaches buffer {0}, so it needs a size: give `count`, or --buffer {0}=COUNT",
        name_));
  }
  // Finding an address may add a view.
  for (const BufferView& view : std::vector(views_)) set_members(context, view, find);
  set_addresses(context, find);
}

bool ShaderBuffer::has(BufferView::Kind kind) const {
  return std::ranges::count(views_, kind, &BufferView::kind) > 0;
}

std::uint64_t ShaderBuffer::end_of(const BufferView& view) const {
  return view.bytes ? view.offset + *view.bytes : exact_size();
}

bool ShaderBuffer::changes_its_input() const {
  return std::ranges::any_of(views_, [&](const BufferView& out) {
    return out.written && std::ranges::any_of(views_, [&](const BufferView& in) {
             return in.read && in.offset < end_of(out) && out.offset < end_of(in);
           });
  });
}

std::uint64_t ShaderBuffer::array_offset() const {
  return is_array() ? array().offset : 0;
}

std::uint64_t ShaderBuffer::element_size() const {
  return is_array() ? array().stride : numbers().stride;
}

Numbers ShaderBuffer::numbers() const {
  // Its size is not known while settle() works that out.
  const std::uint64_t end = given_size_.value_or(std::max(guess_, least_size()));
  const std::uint64_t start = is_open() ? array().offset : 0;
  if (spec_.type) return Numbers::dense(*spec_.type, start, end);
  const Numbers last = Numbers::of(array(), 0, end);
  return is_open() && last.is_mixed() ? last : Numbers::dense(last.fields[0].type, start, end);
}

std::optional<std::uint64_t> ShaderBuffer::stated_size(Context& context) const {
  if (spec_.bytes) return context.scope.whole(*spec_.bytes, "the bytes of " + name_, 1, vast_size);
  if (spec_.count) {
    const std::uint64_t stride = element_size();
    return array_offset() + stride * context.scope.whole(*spec_.count, "the count of " + name_, 1,
                                                         vast_size / stride);
  }
  if (!spec_.file.empty()) {
    const bool follows_header = is_npy(context.file(spec_.file).first);
    const std::uint64_t size =
        (follows_header ? numbers().start : 0) + buffer_bytes_size(context, spec_.file, numbers());
    return is_open() ? size : std::max(size, least_size());
  }
  if (!is_open()) return least_size();
  if (spec_.values.empty()) return std::nullopt;
  const Leaf last = numbers().at(spec_.values.size() - 1);
  return last.offset + size_of(last.type);
}

std::uint64_t ShaderBuffer::least_size() const {
  std::uint64_t least = 1;
  for (const BufferView& view : views_) {
    if (view.bytes) least = std::max(least, view.offset + *view.bytes);
    if (!view.used || view.bytes) continue;
    for (const Member& member : view.members) {
      least =
          std::max(least, view.offset + member.offset + std::max(member.size, std::uint64_t{1}));
    }
  }
  return least;
}

std::uint64_t ShaderBuffer::exact_size() const {
  const std::uint64_t least = least_size();
  if (!given_size_) return std::max({guess_, least, array_offset() + element_size()});
  if (*given_size_ >= least) return *given_size_;
  refuse_description(std::format("buffer {} has {} bytes, and what is bound to it needs {}", name_,
                                 *given_size_, least));
}

void ShaderBuffer::guess_count(std::uint64_t count) {
  guess_size(views_[main_].offset + array_offset() + count * element_size());
}

/// For each offset, the view that tells most about the numbers there. Floats are packed into
/// integers more often than the reverse.
std::vector<const BufferView*> ShaderBuffer::one_view_each(bool BufferView::* use) const {
  const auto rank = [&](const BufferView& view) {
    return std::tuple(view.kind == BufferView::Kind::indirect,
                      view.kind == BufferView::Kind::address, !has_floats(view));
  };
  std::map<std::uint64_t, const BufferView*> best;
  for (const BufferView& view : views_) {
    if (!(view.*use)) continue;
    const BufferView*& known = best[view.offset];
    if (known == nullptr || rank(view) < rank(*known)) known = &view;
  }
  std::vector<const BufferView*> chosen;
  for (const auto& [offset, view] : best) chosen.push_back(view);
  return chosen;
}

std::vector<WrittenRange> ShaderBuffer::written_ranges(std::uint32_t index) const {
  std::vector<WrittenRange> ranges;
  bool normalized = false;
  const auto add = [&](std::string name, const Numbers& numbers) {
    if (numbers.count() == 0) return;
    ranges.push_back({std::move(name),
                      {index, numbers.start, numbers.end - numbers.start},
                      numbers.stride,
                      numbers.fields,
                      normalized});
  };
  const auto chosen = one_view_each(&BufferView::written);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const BufferView& view = *chosen[i];
    // Each view stands for all that is written from its start to the next one's.
    std::uint64_t end = 0;
    for (const BufferView& other : views_) {
      if (other.written && other.offset <= view.offset) end = std::max(end, end_of(other));
    }
    if (i + 1 < chosen.size()) end = std::min(end, chosen[i + 1]->offset);
    const std::string name = view.offset == 0 ? name_ : std::format("{}+{}", name_, view.offset);
    std::uint64_t reached = view.offset;
    normalized = view.normalized;
    for (const Member& member : view.members) {
      Numbers numbers = Numbers::of(member, view.offset, end);
      const bool is_last = &member == &view.members.back();
      if (is_last && spec_.type) numbers = Numbers::dense(*spec_.type, numbers.start, numbers.end);
      add(is_last ? name
                  : std::format("{}.{}", name,
                                member.name.empty() ? std::to_string(member.offset) : member.name),
          numbers);
      reached = std::max(reached, numbers.end);
    }
    // Another view may be longer than this one's block.
    if (std::ranges::count(views_, true, &BufferView::written) > 1) {
      add(std::format("{}+{}", name_, reached), Numbers::dense(core::NumberType::u8, reached, end));
    }
  }
  return ranges;
}

std::vector<WrittenRange> ShaderBuffer::generated_ranges(std::uint32_t index) const {
  const std::string fill = spec_.fill ? core::format_scalar(*spec_.fill) : "";
  // A formula of the index may give a structure, such as a triangle of zeros.
  const bool is_random = mentions(fill, "random") && !mentions(fill, "i");
  if ((spec_.given() && !is_random) || std::ranges::none_of(views_, &BufferView::read) ||
      spec_.scratch || has(BufferView::Kind::image) || has(BufferView::Kind::indirect)) {
    return {};
  }
  std::vector<WrittenRange> ranges;
  for (const Numbers& one : is_random ? std::vector{numbers()} : arrays()) {
    if (one.count() == 0 || one.start < overlay_.end()) continue;
    ranges.push_back({name_, {index, one.start, one.end - one.start}, one.stride, one.fields});
  }
  return ranges;
}

/// The numbers that get default contents.
std::vector<Numbers> ShaderBuffer::arrays() const {
  if (spec_.type) return {numbers()};
  std::vector<Numbers> all;
  for (const BufferView* view : one_view_each(&BufferView::read)) {
    if (view->kind == BufferView::Kind::indirect && !written()) {
      refuse_description(std::format(
          "buffer {} holds the counts of an indirect dispatch, so it needs `values`", name_));
    }
    const bool is_named = view->offset == views_[main_].offset && !views_[main_].used;
    for (const Member& member : (is_named ? views_[main_] : *view).members) {
      if (member.stride > 0) all.push_back(Numbers::of(member, view->offset, end_of(*view)));
    }
  }
  return all;
}

void ShaderBuffer::set_members(Context& context, const BufferView& view, FindBuffer find) {
  const Block block{view.members, view.instance, view.offset};
  const bool covered = spec_.given() && (!is_open() || !spec_.file.empty());
  const auto unset = engine::set_members(context, context.uniforms, context.description.uniforms,
                                         block, find, overlay_);
  std::vector<std::string> missing;
  for (const auto& [name, member] : unset) {
    const std::string offset = std::to_string(view.offset + member->offset);
    const bool is_array = member->stride > 0;
    if (covered || !member->used || written() || is_array || spec_.addresses.contains(offset)) {
      continue;
    }
    // Like a push constant, it may be a loop's count.
    missing.push_back(name);
  }
  if (missing.empty()) return;
  refuse_description(std::format(
      "buffer {} needs values for the members {}: give `uniforms`, or --uniform {}=VALUE, or the "
      "buffer's contents",
      name_, core::join(missing, ", "), missing.front()));
}

void ShaderBuffer::set_addresses(Context& context, FindBuffer find) {
  const auto add = [&](std::uint64_t at, const std::string& text) {
    const BufferView& view = views_[main_];
    const Id type = at < view.offset ? 0 : pointer_type_at(view.members, at - view.offset);
    overlay_.add_address(context, at, text, type, find);
  };
  for (std::size_t i = 0; i < spec_.values.size(); ++i) {
    if (!is_address(spec_.values[i])) continue;
    const Leaf number = numbers().at(i);
    if (number.type != core::NumberType::u64 && number.type != core::NumberType::i64) {
      refuse_description(std::format("{}[{}] is of type {}, which cannot hold an address", name_, i,
                                     core::name_of(number.type)));
    }
    add(number.offset, std::get<std::string>(spec_.values[i]));
  }
  for (const auto& [at, text] : spec_.addresses) {
    add(context.scope.whole(at, "the offset of an address in " + name_, 0, vast_size), text);
  }
}

void ShaderBuffer::spend(std::uint64_t& budget, std::uint64_t bytes) const {
  if (bytes > budget) {
    refuse_description(std::format(
        "buffer {} takes the job past {} GiB of computed contents; a file, a constant or the "
        "default fill is free",
        name_, max_job_data >> 30U));
  }
  budget -= bytes;
}

Generate ShaderBuffer::generator(Context& context) const {
  if (spec_.fill) return filled_numbers(context, *spec_.fill, numbers(), name_);
  if (!spec_.values.empty()) {
    const Leaf last = numbers().at(spec_.values.size() - 1);
    if (last.offset + size_of(last.type) > exact_size()) {
      refuse_description(
          std::format("buffer {} has no room for {} values", name_, spec_.values.size()));
    }
    return listed_numbers(context, spec_.values, numbers(), name_);
  }
  const bool is_read = std::ranges::any_of(views_, &BufferView::read);
  return harmless_numbers(is_read ? arrays() : std::vector<Numbers>(), name_);
}

/// All that decides what generator() makes.
std::string ShaderBuffer::key_of_contents(const Context& context) const {
  const std::string spec = core::to_json(spec_);
  core::Params used = context.scope.values();
  std::erase_if(used, [&](const auto& param) {
    return !mentions(spec, param.first.substr(0, param.first.find('.')));
  });
  std::string key = std::format("{} {} {} {}", name_, size(), spec, core::to_json(used));
  for (const Numbers& numbers : spec_.given() ? std::vector{numbers()} : arrays()) {
    wire::put(key, std::tuple(numbers.start, numbers.end, numbers.stride, numbers.fields));
  }
  return key;
}

Pattern ShaderBuffer::contents(Context& context, std::uint64_t& budget) const {
  if (overlay_.end() > size()) {
    refuse_description(std::format("buffer {} has {} bytes, and is given a value that ends at {}",
                                   name_, size(), overlay_.end()));
  }
  Pattern pattern;
  if (!spec_.file.empty()) {
    pattern.file = buffer_bytes(context, spec_.file, numbers(), numbers().start);
    if (pattern.file->size() > size()) {
      refuse_description(std::format("{} gives {} bytes, and {} has {}", spec_.file,
                                     pattern.file->size(), name_, exact_size()));
    }
    if (size() > max_small_contents) {
      pattern.file = context.scratch->on_disk(*pattern.file);
    } else {
      spend(budget, size());
      pattern.load_up_to(size());
      pattern.file.reset();
    }
  } else {
    pattern = generated_contents(context, budget);
  }
  pattern.load_up_to(overlay_.end());
  overlay_.apply(pattern.data);
  return pattern;
}

Pattern ShaderBuffer::generated_contents(Context& context, std::uint64_t& budget) const {
  const Generate generate = generator(context);
  // Only constants and defaults repeat: a formula may give indices that must cover a whole buffer.
  const bool constant = spec_.fill && !std::holds_alternative<std::string>(*spec_.fill);
  const bool is_uniform = std::ranges::all_of(views_, [](const BufferView& view) {
    return !view.read || (view.offset == 0 && !view.bytes);
  });
  const std::uint64_t tile_start = (array_offset() + 3) / 4 * 4;
  const bool repeats =
      is_array() && (constant || (!spec_.given() && is_uniform)) && overlay_.end() <= tile_start;
  std::uint64_t stride = element_size();
  for (const Numbers& numbers : repeats && !constant ? arrays() : std::vector<Numbers>()) {
    if (numbers.end == exact_size()) stride = std::lcm(stride, numbers.stride);
  }
  const std::uint64_t tile = (tile_bytes / 8 / stride + 1) * stride * 8;
  const std::uint64_t length = repeats ? std::min(size(), tile_start + tile) : size();
  if (repeats || length <= max_small_contents) {
    spend(budget, length);
    Pattern pattern{Bytes(length, '\0'), repeats ? tile_start : 0};
    generate(0, pattern.data);
    return pattern;
  }
  const std::string key = key_of_contents(context);
  if (!context.scratch->has(key)) spend(budget, length);
  return {.file = generated_file(context, key, 0, length, generate)};
}

}  // namespace vkdyno::engine
