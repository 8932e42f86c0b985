#version 450
// Each pair (x, y) goes round an ellipse, so it neither settles nor turns chaotic, and where it
// ends depends on every operation. CHAINS pairs are independent of each other.
#include "common.glsl"
layout(local_size_x = GROUP_SIZE) in;
layout(binding = 0) writeonly buffer Sums { float sums[]; };
layout(push_constant) uniform Push {
  uint iterations;
  float factor;
};

#if CHAINS == 1
#define Chains float
#define START(i) random_signed(i)
#define TOTAL(v) (v)
#else
#define Chains vec4
#define START(i) \
  vec4(random_signed(i), random_signed(i + 2), random_signed(i + 4), random_signed(i + 6))
#define TOTAL(v) dot(v, vec4(1))
#endif

void main() {
  uint first = gl_GlobalInvocationID.x * 2 * CHAINS;
  precise Chains x = START(first);
  precise Chains y = START(first + 1);
  for (uint i = 0; i < iterations; ++i) {
    TIMES_64(x = fma(y, Chains(factor), x); y = fma(x, Chains(-factor), y);)
  }
  sums[gl_GlobalInvocationID.x] = TOTAL(x + y);
}
