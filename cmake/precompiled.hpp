// The precompiled header of every target. Files still include what they use.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <format>
#include <fstream>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

namespace vkdyno {

// Never called: it puts std::format's machinery, which is slow to instantiate, into the header.
inline std::string instantiate_format() {
  return std::format("{}{}{}", 1, 1.0, std::string());
}

}  // namespace vkdyno
