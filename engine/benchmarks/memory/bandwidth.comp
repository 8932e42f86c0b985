#version 450
// Each workgroup sums a block of its own. Each layer of the grid is one pass over the buffer.
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"
layout(local_size_x = GROUP_SIZE) in;
layout(binding = 0) readonly restrict buffer Data { uvec4 data[]; };
layout(binding = 1) restrict buffer Sums { uint sums[]; };

void main() {
  uint first = group_index() * GROUP_SIZE * LOADS + gl_LocalInvocationID.x;
  uvec4 sum = uvec4(0);
  for (uint i = 0; i < LOADS; ++i) sum += data[first + i * GROUP_SIZE];
  // A store from every invocation would take a few percent of the bandwidth.
  uint total = subgroupAdd(sum.x + sum.y + sum.z + sum.w);
  if (subgroupElect()) atomicAdd(sums[group_index()], total);
}
