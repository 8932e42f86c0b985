// Numbers and times as spreadsheets write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/transfer/import.hpp"

namespace vkdyno::api {

/// The decimal mark that this number shows beyond doubt. "1,234" and "12" show none.
std::optional<DecimalMark> decimal_mark_in(std::string_view cell);

/// Digits may be grouped in threes. With no mark given, a number that needs one is refused.
double read_number(std::string_view cell, std::optional<DecimalMark> mark);

/// Completes a date that starts with its year to RFC 3339; with no offset it is in UTC. Refuses
/// other forms, since 01/02/2027 has two meanings.
std::string complete_time(std::string_view cell);

}  // namespace vkdyno::api
