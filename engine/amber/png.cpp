#include "engine/amber/png.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include <boost/beast/zlib/inflate_stream.hpp>
#include <boost/crc.hpp>

#include "core/error.hpp"

namespace vkdyno::engine::amber {
namespace {

constexpr std::string_view signature = "\x89PNG\r\n\x1A\n";

void require(bool holds, const char* problem = "is damaged") {
  if (!holds) throw core::Error(core::ErrorKind::failed, std::string("the PNG file ") + problem);
}

std::uint32_t big_endian(std::string_view bytes, std::size_t at, std::size_t count) {
  require(at + count <= bytes.size());
  std::uint32_t value = 0;
  for (const char byte : bytes.substr(at, count)) {
    value = value << 8U | static_cast<unsigned char>(byte);
  }
  return value;
}

/// By type. Chunks of one type are joined, as IDAT needs.
std::map<std::string_view, Bytes> chunks_of(std::string_view file) {
  std::map<std::string_view, Bytes> chunks;
  for (file.remove_prefix(signature.size()); !chunks.contains("IEND");) {
    const std::size_t size = big_endian(file, 0, 4);
    const std::uint32_t stated = big_endian(file, 8 + size, 4);
    boost::crc_32_type sum;
    sum.process_bytes(&file[4], 4 + size);
    require(sum.checksum() == stated);
    chunks[file.substr(4, 4)] += file.substr(8, size);
    file.remove_prefix(12 + size);
  }
  return chunks;
}

Bytes inflated(std::string_view packed, std::size_t size) {
  namespace zlib = boost::beast::zlib;
  constexpr std::size_t header = 2;
  constexpr std::size_t best_ratio = 1032;
  require(packed.size() > header && size / best_ratio <= packed.size());
  Bytes bytes(size, '\0');
  zlib::z_params stream{.next_in = &packed[header],
                        .avail_in = packed.size() - header,
                        .next_out = bytes.data(),
                        .avail_out = size};
  boost::beast::error_code shown_by_the_size;
  zlib::inflate_stream().write(stream, zlib::Flush::sync, shown_by_the_size);
  require(stream.avail_out == 0);
  return bytes;
}

int predicted(std::uint32_t filter, int left, int up, int corner) {
  require(filter <= 4);
  const auto nearer = [guess = left + up - corner](int a, int b) {
    return std::abs(guess - a) < std::abs(guess - b);
  };
  return std::array{0, left, up, (left + up) / 2, std::min({left, up, corner}, nearer)}[filter];
}

/// Each row starts with a byte that names its filter.
void unfilter(Bytes& rows, std::size_t row_bytes, std::size_t pixel_bytes) {
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::size_t column = at % row_bytes;
    if (column == 0) continue;
    const auto behind = [&](bool there, std::size_t distance) {
      return there ? static_cast<unsigned char>(rows[at - distance]) : 0;
    };
    const bool left = column > pixel_bytes;
    const bool up = at > row_bytes;
    rows[at] = static_cast<char>(
        rows[at] + predicted(big_endian(rows, at - column, 1), behind(left, pixel_bytes),
                             behind(up, row_bytes), behind(left && up, row_bytes + pixel_bytes)));
  }
}

struct Colors {
  std::uint32_t type = 0;  ///< Its bits say: from a palette, in colour, with alpha.
  std::uint32_t depth = 0;
  Bytes palette;
  Bytes transparency;

  std::uint32_t channels() const { return std::array{1U, 0U, 3U, 1U, 2U, 0U, 4U}[type]; }

  std::uint32_t sample(std::string_view row, std::size_t index) const {
    if (depth >= 8) return big_endian(row, index * depth / 8, depth / 8);
    return big_endian(row, index * depth / 8, 1) >> (8 - depth - index * depth % 8) &
           ((1U << depth) - 1);
  }

  void append(Bytes& pixels, std::string_view row, std::size_t x) const {
    if (type == 3) {
      const std::size_t entry = sample(row, x);
      require(3 * entry + 3 <= palette.size());
      pixels.append(palette, 3 * entry, 3);
      pixels += entry < transparency.size() ? transparency[entry] : '\xFF';
      return;
    }
    const auto byte_of = [&](std::uint32_t value) {
      return static_cast<char>(depth == 16 ? value >> 8U : value * 255 / ((1U << depth) - 1));
    };
    bool clear = !transparency.empty();
    for (std::size_t color = 0; color < 3; ++color) {
      const std::size_t channel = (type & 2U) != 0 ? color : 0;
      const std::uint32_t value = sample(row, x * channels() + channel);
      clear = clear && value == big_endian(transparency, 2 * channel, 2);
      pixels += byte_of(value);
    }
    const char keyed = clear ? '\0' : '\xFF';
    pixels += (type & 4U) != 0 ? byte_of(sample(row, (x + 1) * channels() - 1)) : keyed;
  }
};

}  // namespace

std::optional<std::array<std::uint32_t, 2>> png_size(std::string_view file) {
  if (file.size() < 29 || !file.starts_with(signature) || file.substr(12, 4) != "IHDR") {
    return std::nullopt;
  }
  return std::array{big_endian(file, 16, 4), big_endian(file, 20, 4)};
}

Bytes png_pixels(std::string_view file) {
  const auto [width, height] = png_size(file).value();
  auto chunks = chunks_of(file);
  const Colors colors{big_endian(file, 25, 1), big_endian(file, 24, 1), chunks["PLTE"],
                      chunks["tRNS"]};
  require(colors.type <= 6 && colors.channels() > 0 && std::has_single_bit(colors.depth) &&
          colors.depth <= 16);
  require(big_endian(file, 28, 1) == 0, "is interlaced; save it without");

  const std::size_t pixel_bits = std::size_t{colors.channels()} * colors.depth;
  const std::size_t row_bytes = 1 + (width * pixel_bits + 7) / 8;
  Bytes rows = inflated(chunks["IDAT"], row_bytes * height);
  unfilter(rows, row_bytes, (pixel_bits + 7) / 8);
  Bytes pixels;
  for (std::size_t at = 0; at < rows.size(); at += row_bytes) {
    const std::string_view row = std::string_view(rows).substr(at + 1, row_bytes - 1);
    for (std::size_t x = 0; x < width; ++x) colors.append(pixels, row, x);
  }
  return pixels;
}

}  // namespace vkdyno::engine::amber
