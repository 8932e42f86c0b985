#version 450
// The clock guard's kernel: a dependent chain, which takes a fixed number of shader cycles.
#include "common.glsl"
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer Sink { float sink[]; };
layout(push_constant) uniform Push { float factor; uint chains; };

void main() {
  precise float x = random_signed(gl_GlobalInvocationID.x);
  precise float y = 1.0;
  for (uint chain = 0; chain < chains; ++chain) {
    for (uint i = 0; i < 512; ++i) {
      TIMES_16(x = fma(y, factor, x); y = fma(x, -factor, y);)
    }
  }
  if (gl_LocalInvocationID.x == 0) sink[gl_WorkGroupID.x] = x + y;
}
