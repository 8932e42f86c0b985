#include "tests/bench/sqlite.hpp"

#include <stdexcept>

namespace vkdyno::bench {

BareSqlite::BareSqlite(const std::filesystem::path& file) {
  sqlite3* opened = nullptr;
  const int code =
      sqlite3_open_v2(file.c_str(), &opened,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  check(code == SQLITE_OK);
}

void BareSqlite::execute(const std::string& sql) {
  check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
}

BareSqlite::Statement BareSqlite::prepare(const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &statement, nullptr) == SQLITE_OK);
  return {statement, sqlite3_finalize};
}

bool BareSqlite::step(const Statement& statement) {
  if (sqlite3_step(statement.get()) == SQLITE_ROW) return true;
  check(sqlite3_reset(statement.get()) == SQLITE_OK);
  return false;
}

void BareSqlite::check(bool succeeded) {
  if (!succeeded) throw std::runtime_error(sqlite3_errmsg(database_.get()));
}

}  // namespace vkdyno::bench
