// A Kokkos tool, for KOKKOS_TOOLS_LIBS. At the end it prints the bytes that were allocated when the last kernel began.

#include <cstdint>
#include <cstdio>

namespace {

struct SpaceHandle {
  char name[64];
};

std::uint64_t allocated = 0, at_last_kernel = 0;

}  // namespace

extern "C" {

void kokkosp_allocate_data(SpaceHandle /*space*/, const char* /*label*/, const void* /*data*/, std::uint64_t bytes) {
  allocated += bytes;
}

void kokkosp_deallocate_data(SpaceHandle /*space*/, const char* /*label*/, const void* /*data*/, std::uint64_t bytes) {
  allocated -= bytes;
}

void kokkosp_begin_parallel_for(const char* /*label*/, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  at_last_kernel = allocated;
}

void kokkosp_finalize_library() {
  std::fprintf(stderr, "bytes at the last kernel: %llu\n", static_cast<unsigned long long>(at_last_kernel));
}
}
