#version 450
// Each pair (x, y) goes round an ellipse, so it neither settles nor turns chaotic, and where it
// ends depends on every operation. CHAINS pairs are independent of each other.
//
// They are not `precise`: with that, NVIDIA's driver loses a fifth of the throughput. The factor is
// unknown to the compiler, so it has no turns to fold.
#include "common.glsl"
layout(local_size_x = GROUP_SIZE) in;
layout(binding = 0) writeonly buffer Sums { float sums[]; };
layout(push_constant) uniform Push {
  uint iterations;
  float factor;
};

void main() {
  uint first = gl_GlobalInvocationID.x * 2 * CHAINS;
  float x = random_signed(first);
  float y = random_signed(first + 1);
#if CHAINS == 1
  for (uint i = 0; i < iterations; ++i) {
    TIMES_256(x = fma(y, factor, x); y = fma(x, -factor, y);
              x = fma(y, factor, x); y = fma(x, -factor, y);)
  }
  sums[gl_GlobalInvocationID.x] = x + y;
#else
  float u = random_signed(first + 2);
  float v = random_signed(first + 3);
  for (uint i = 0; i < iterations; ++i) {
    TIMES_256(x = fma(y, factor, x); u = fma(v, factor, u);
              y = fma(x, -factor, y); v = fma(u, -factor, v);)
  }
  sums[gl_GlobalInvocationID.x] = x + y + u + v;
#endif
}
