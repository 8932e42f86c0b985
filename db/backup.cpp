#include "db/backup.hpp"

#include <cerrno>
#include <format>

#include <fcntl.h>
#include <unistd.h>

#include "core/error.hpp"
#include "db/connection.hpp"
#include "db/folder.hpp"
#include "db/migrations.hpp"

namespace vkdyno::db {
namespace {

namespace fs = std::filesystem;
using core::Error;
using core::ErrorKind;

/// Opens the path, and waits until what it holds is on disk.
void sync(const fs::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const int cause = descriptor >= 0 && fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) close(descriptor);
  if (cause == 0) return;
  throw Error(ErrorKind::unavailable, std::format("cannot write {}: {}", path.string(),
                                                  std::generic_category().message(cause)));
}

void check_whole(Connection& connection, const fs::path& file) {
  check_schema(connection);
  if (connection.one<int>("PRAGMA user_version") == 0) {
    throw Error(ErrorKind::invalid, file.string() + " holds no vkdyno data");
  }
  if (const auto verdict = connection.one<std::string>("PRAGMA quick_check(1)"); verdict != "ok") {
    throw Error(ErrorKind::invalid, std::format("{} is damaged: {}", file.string(), *verdict));
  }
}

void copy_database(const fs::path& from, const fs::path& to) {
  if (!fs::is_regular_file(from)) throw Error(ErrorKind::not_found, "there is no " + from.string());
  Connection source(from, Connection::Access::read);
  check_whole(source, from);

  // An absolute path, since SQLite could take "file:…" for a URI.
  const fs::path partial = fs::absolute(to).concat(std::format(".partial-{}", getpid()));
  sync(partial, O_WRONLY | O_CREAT | O_EXCL);
  try {
    source.run("VACUUM INTO ?", partial.string());
    sync(partial, O_WRONLY);
    fs::rename(partial, to);
  } catch (...) {
    fs::remove(partial);
    throw;
  }
  sync(partial.parent_path(), O_RDONLY);
}

}  // namespace

void back_up(const fs::path& folder, const fs::path& file) {
  if (fs::exists(file)) {
    throw Error(ErrorKind::conflict, file.string() + " exists already; name a new file");
  }
  copy_database(database_file(folder), file);
}

void restore(const fs::path& file, const fs::path& folder) {
  const DataFolder held(folder);
  // A log left from another database would be replayed into this one.
  for (const char* ending : {"", "-wal"}) {
    if (!fs::exists(database_file(folder).concat(ending))) continue;
    throw Error(ErrorKind::conflict,
                folder.string() + " has a database already; restore into a new folder");
  }
  copy_database(file, database_file(folder));
}

}  // namespace vkdyno::db
