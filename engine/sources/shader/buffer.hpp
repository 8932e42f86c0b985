// One buffer of a kernel: its size and its first contents, from the description and from the blocks
// that shaders declare for it.
#pragma once

#include <set>

#include "engine/sources/shader/contents.hpp"
#include "engine/sources/shader/members.hpp"
#include "engine/spirv/interface.hpp"

namespace vkdyno::engine {

/// One way in which a shader sees a buffer. A binding with aliases gives several.
struct BufferView {
  enum class Kind { block, texels, image, address, indirect };

  Kind kind = Kind::block;
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> bytes;  ///< By default the rest of the buffer.
  std::vector<Member> members;
  std::string instance;
  std::vector<std::string> names;        ///< Of its descriptor.
  const Interface* interface = nullptr;  ///< Of its shader.
  bool used = true;
  bool read = false;
  bool written = false;
  bool normalized = false;  ///< See WrittenRange.
};

/// An open array of elements that each hold `count` numbers.
Member open_array(core::NumberType type, std::uint32_t count = 1);

class ShaderBuffer {
 public:
  ShaderBuffer(std::string name, core::BufferSpec spec)
      : name_(std::move(name)), spec_(std::move(spec)) {}

  void add_view(BufferView view);
  /// Chooses the view by which its numbers are counted, and works out its stated size and the
  /// values of its members. Only views through addresses may be added after this.
  void settle(Context& context, FindBuffer find);

  const std::string& name() const { return name_; }
  const core::BufferSpec& spec() const { return spec_; }
  const std::vector<BufferView>& views() const { return views_; }
  /// Also true for every other name that a shader has for it.
  bool goes_by(const std::string& name) const { return aliases_.contains(name); }
  bool has(BufferView::Kind kind) const;
  bool written() const { return std::ranges::any_of(views_, &BufferView::written); }
  /// A sample may find in it what the last one left.
  bool changes_its_input() const;

  /// What `fill`, `values` and `expect` count.
  Numbers numbers() const;
  /// All that shaders may write, each number with the type under which it is written.
  std::vector<WrittenRange> written_ranges(std::uint32_t index) const;
  /// See Checks::generated.
  std::vector<WrittenRange> generated_ranges(std::uint32_t index) const;

  /// A whole number of words.
  std::uint64_t size() const { return (exact_size() + 3) / 4 * 4; }
  std::uint64_t exact_size() const;
  std::uint64_t element_size() const;
  bool is_open() const { return array().is_open(); }
  bool is_array() const { return array().stride > 0; }
  /// The length of its last array.
  std::uint64_t count() const { return (exact_size() - array_offset()) / element_size(); }

  /// Nothing says how long its open array is.
  bool is_guessed() const { return !given_size_; }
  void guess_count(std::uint64_t count);
  void guess_size(std::uint64_t bytes) { guess_ = std::max(guess_, bytes); }
  /// For the texels of an image.
  void set_size(std::uint64_t bytes) { given_size_ = bytes; }

  const std::vector<Address>& addresses() const { return overlay_.addresses; }
  /// Takes what it makes from `budget`, and throws when that runs out.
  Pattern contents(Context& context, std::uint64_t& budget) const;

 private:
  const Member& array() const { return views_[main_].members.back(); }
  std::uint64_t array_offset() const;
  std::uint64_t end_of(const BufferView& view) const;
  std::uint64_t least_size() const;
  std::optional<std::uint64_t> stated_size(Context& context) const;
  std::vector<const BufferView*> one_view_each(bool BufferView::* use) const;
  std::vector<Numbers> arrays() const;
  void set_members(Context& context, const BufferView& view, FindBuffer find);
  void set_addresses(Context& context, FindBuffer find);
  Generate generator(Context& context) const;
  Pattern generated_contents(Context& context, std::uint64_t& budget) const;
  std::string key_of_contents(const Context& context) const;
  void spend(std::uint64_t& budget, std::uint64_t bytes) const;

  std::string name_;
  core::BufferSpec spec_;
  std::vector<BufferView> views_;
  std::set<std::string> aliases_;
  std::size_t main_ = 0;
  std::optional<std::uint64_t> given_size_;
  std::uint64_t guess_ = 0;
  Overlay overlay_;
};

}  // namespace vkdyno::engine
