// Stands in for libnvidia-ml.so.1, with one GPU that two processes use.
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** /*device*/) {
  return std::strcmp(address, "0000:17:00.0") == 0 ? 0 : 6;
}

int nvmlDeviceGetClockInfo(void* /*device*/, int /*clock*/, unsigned* mhz) {
  *mhz = 1980;
  return 0;
}

/// Each process takes six words, of which its id is the first.
int nvmlDeviceGetComputeRunningProcesses_v3(void* /*device*/, unsigned* count, void* processes) {
  auto* words = static_cast<unsigned*>(processes);
  *count = 2;
  words[0] = 100;
  words[6] = 200;
  return 0;
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(void* /*device*/, unsigned* count, void* processes) {
  auto* words = static_cast<unsigned*>(processes);
  *count = 1;
  words[0] = 200;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
