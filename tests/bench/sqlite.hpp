// SQLite with nothing of ours around it, for baselines.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <sqlite3.h>

namespace vkdyno::bench {

class BareSqlite {
 public:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  explicit BareSqlite(const std::filesystem::path& file);

  void execute(const std::string& sql);
  Statement prepare(const std::string& sql);

  /// False after the last row, and then the statement is ready to run again.
  bool step(const Statement& statement);

 private:
  void check(bool succeeded);

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
};

}  // namespace vkdyno::bench
