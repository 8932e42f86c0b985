#include "core/base/text.hpp"

#include <doctest/doctest.h>

#include "core/base/table.hpp"
#include "core/base/time.hpp"
#include "core/base/units.hpp"
#include "core/model/device.hpp"

using namespace vkdyno::core;

TEST_CASE("times follow RFC 3339") {
  const auto in_utc = [](std::string_view text) { return format_time(parse_time(text).value()); };
  CHECK(in_utc("2027-01-02T10:00:00Z") == "2027-01-02T10:00:00Z");
  CHECK(in_utc("2027-01-02t00:30:00.123456789+02:00") == "2027-01-01T22:30:00.123Z");
  CHECK(in_utc("2027-01-02T10:00:00-0130") == "2027-01-02T11:30:00Z");
  CHECK(in_utc("1969-12-31 23:59:59.5z") == "1969-12-31T23:59:59.500Z");
  for (const auto* bad : {"2027-01-02", "2027-01-02T10:00:00", "2027-02-30T10:00:00Z",
                          "2027-01-02T10:00:00Z!", "2027-01-02T25:00:00Z"}) {
    CHECK_MESSAGE(!parse_time(bad), std::string(bad));
  }
}

TEST_CASE("quantities get the SI prefix that suits them") {
  CHECK(format_quantity(6.551e13, "FLOP/s") == "65.51 TFLOP/s");
  CHECK(format_quantity(999.96e9, "B/s") == "1.000 TB/s");
  CHECK(format_quantity(9525.4, "ms") == "9.525 s");
  CHECK(format_quantity(2.5e-9, "s") == "2.500 ns");
  CHECK(format_quantity(7200, "s") == "7200 s");
  CHECK(format_quantity(42, "registers") == "42 registers");
  CHECK(format_quantity(0.123456, "") == "0.1235");
  CHECK(format_change(-0.0521) == "-5.21%");
  CHECK(format_range({0.049, 0.0552}) == "+4.90% to +5.52%");
  CHECK(format_range({1.49, 1.49}) == "exact");
  CHECK(format_spread(100, {99.95, 100.02}) == "±0.050%");
}

TEST_CASE("a table aligns, drops empty columns and passes on no control character") {
  Table table({{"name"}, {"note"}, {"value", Table::Align::right}});
  table.add({"é\x1b[2J", "", "1"});
  table.add({"b\xC2\x9B"});
  CHECK(table.text() == "name   value\né [2J      1\nb\n");
}

TEST_CASE("prose wraps at its words where a table is too wide") {
  Table table({{"name"}, Table::prose("meaning"), {"n", Table::Align::right}});
  table.add({"a", "one twö three four five six seven eight", "1"});
  table.add({"b", "an-unbroken-word-of-some-length and more", "2"});
  CHECK(table.text(30) ==
        "name  meaning                n\n"
        "a     one twö three four     1\n"
        "      five six seven eight\n"
        "b     an-unbroken-word-of-some-length  2\n"
        "      and more\n");
  CHECK(split(table.text(), '\n').size() == 4);
}

TEST_CASE("globs") {
  CHECK(glob_matches("*h100*", "NVIDIA H100 80GB"));
  CHECK(glob_matches("a?c*", "abc"));
  CHECK(!glob_matches("a*b", "abc"));
}

TEST_CASE("a device pattern prefers exact names, then real GPUs") {
  const std::vector<Device> devices{{1, "llvmpipe", "lab", "lavapipe", DeviceType::cpu},
                                    {2, "NVIDIA H100", "lab", "gpu-0", DeviceType::discrete},
                                    {3, "rig-1"},
                                    {4, "rig-10"}};
  CHECK(match_devices(devices, "").at(0).id == 2);
  CHECK(match_devices(devices, "lab").at(0).id == 2);
  CHECK(match_devices(devices, "h100").at(0).id == 2);
  CHECK(match_devices(devices, "1").at(0).id == 1);
  CHECK(match_devices(devices, "lab/lavapipe").at(0).id == 1);
  CHECK(match_devices(devices, "rig-1").size() == 1);
  CHECK(match_devices(devices, "rig-*").size() == 2);
  CHECK(match_devices(devices, "10").empty());
}
