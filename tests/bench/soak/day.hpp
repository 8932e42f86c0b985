// What a lab machine's daemon gets all day.
#pragma once

#include "tests/e2e/harness/daemon.hpp"

namespace vkdyno::bench {

/// Stores twice as much as SQLite's page cache holds. That cache grows with the database until it
/// is full, which could not be told from a leak.
void fill_page_cache(test::Daemon& daemon);

/// Runs one job on the daemon's device, and looks at the results as a user would. Of twenty in a
/// row, most are a built-in at a new commit; three are new shaders, one is a pair, one a shader
/// that fails, and one is cancelled as it runs. Throws unless the job ends as it should.
void run_job_of_the_day(test::Daemon& daemon, int number);

}  // namespace vkdyno::bench
