// A box blur along a row. It runs with no flags, and `--sweep RADIUS=4,16` varies its cost.
#version 450

#ifndef RADIUS
#define RADIUS 4
#endif

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Blurred { float blurred[]; };

void main() {
  const int i = int(gl_GlobalInvocationID.x);
  float sum = 0;
  for (int k = -RADIUS; k <= RADIUS; ++k) sum += source[clamp(i + k, 0, source.length() - 1)];
  blurred[i] = sum / (2 * RADIUS + 1);
}
