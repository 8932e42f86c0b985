#version 450
// One operation at a tactic's precision, for comparison with the CPU's.
#include "shared/number.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Operands { float operands[]; };
layout(binding = 1) writeonly buffer Results { float results[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  PRECISION VALUE x = VALUE(operands[3 * i]);
  PRECISION VALUE y = VALUE(operands[3 * i + 1]);
  PRECISION SCALAR k = SCALAR(operands[3 * i + 2]);
  PRECISE PRECISION VALUE result = OPERATION(x, y, k);
  results[i] = float(result.x);
}
