#version 450
// Each iteration reduces fresh values over the workgroup, whatever the size of its subgroups.
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"
layout(local_size_x = GROUP_SIZE) in;
layout(binding = 0) writeonly buffer Digests { uint digests[]; };
layout(push_constant) uniform Push { uint iterations; };

#if defined(OP_add)
#define IDENTITY 0
#define COMBINE(a, b) ((a) + (b))
#define REDUCE subgroupAdd
#elif defined(OP_min)
#define IDENTITY 0x7FFFFFFF
#define COMBINE min
#define REDUCE subgroupMin
#elif defined(OP_max)
#define IDENTITY int(0x80000000u)
#define COMBINE max
#define REDUCE subgroupMax
#endif

// Iterations take turns on the two halves, so that each needs one barrier.
shared int partials[2][GROUP_SIZE];

int reduce(int value, uint side) {
  int partial = REDUCE(value);
  if (subgroupElect()) partials[side][gl_SubgroupID] = partial;
  barrier();
  int total = IDENTITY;
  for (uint i = gl_SubgroupInvocationID; i < gl_NumSubgroups; i += gl_SubgroupSize) {
    total = COMBINE(total, partials[side][i]);
  }
  return REDUCE(total);
}

void main() {
  uint state = random_word(gl_GlobalInvocationID.x);
  uint digest = 0;
  for (uint i = 0; i < iterations; ++i) {
    state = state * 0x2C9277B5u + 1;
    digest = digest * 31 + uint(reduce(int(state), i & 1));
  }
  digests[gl_GlobalInvocationID.x] = digest;
}
