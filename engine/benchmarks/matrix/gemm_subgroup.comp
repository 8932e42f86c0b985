#version 450
// A workgroup computes a TILE_M by TILE_N tile of C, and each of its subgroups a part of that.
// Slices of A and B, TILE_K deep, go from memory to registers (fetch), to shared memory (share) and
// to matrices (take). Each of those moves runs beside products whose operands are already there.
#include "matrix/matrix.glsl"
layout(binding = 0) readonly restrict buffer A { uvec4 all_a[]; };
layout(binding = 1) readonly restrict buffer B { uvec4 all_b[]; };
layout(binding = 2) writeonly restrict buffer C { uvec4 all_c[]; };

// A line is a row, or a column of a matrix stored by columns. Its length is in units of 16 bytes.
const uint line_units = SIZE / 8;
const uint a_units = TILE_K / 8;
const uint b_units = (B_BY_ROWS ? TILE_N : TILE_K) / 8;
const uint b_lines = B_BY_ROWS ? TILE_K : TILE_N;
// Odd, so that neighbouring lines start in different banks.
const uint a_pitch = a_units + 1;
const uint b_pitch = b_units + 1;
shared uvec4 a_slice[TILE_M * a_pitch];
shared uvec4 b_slice[b_lines * b_pitch];

const uint a_at_once = GROUP_SIZE / a_units;
const uint b_at_once = GROUP_SIZE / b_units;
uvec4 a_fetched[TILE_M / a_at_once];
uvec4 b_fetched[b_lines / b_at_once];

const uint down = PART_M / M;
const uint across = PART_N / N;
#define SUM coopmat<SUM_TYPE, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
SUM sums[down][across];
// Two sets of each, which take turns.
coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> a[2][down];
coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> b[2][across];

uint part_row() { return gl_SubgroupID / (TILE_N / PART_N) * PART_M; }
uint part_column() { return gl_SubgroupID % (TILE_N / PART_N) * PART_N; }

// Where this invocation's first unit is, in a slice whose lines are `units` long and `pitch` apart.
uint own_unit(uint units, uint pitch) {
  uint line = gl_LocalInvocationID.x / units;
  // Eight invocations store at once. Lines four apart fill the banks between them.
  if (units == 4 && GROUP_SIZE % 32 == 0) line = (line & ~7u) | (line & 1u) << 2 | (line & 7u) >> 1;
  return line * pitch + gl_LocalInvocationID.x % units;
}

void fetch(uint slice) {
  uint k = slice * TILE_K;
  uint column = gl_WorkGroupID.x * TILE_N;
  uint a_first = (gl_WorkGroupID.y * TILE_M * SIZE + k) / 8 + own_unit(a_units, line_units);
  uint b_first = (B_BY_ROWS ? k * SIZE + column : column * SIZE + k) / 8 +
                 own_unit(b_units, line_units);
  [[unroll]] for (uint i = 0; i < a_fetched.length(); ++i) {
    a_fetched[i] = all_a[a_first + i * a_at_once * line_units];
  }
  [[unroll]] for (uint i = 0; i < b_fetched.length(); ++i) {
    b_fetched[i] = all_b[b_first + i * b_at_once * line_units];
  }
}

void share() {
  [[unroll]] for (uint i = 0; i < a_fetched.length(); ++i) {
    a_slice[own_unit(a_units, a_pitch) + i * a_at_once * a_pitch] = a_fetched[i];
  }
  [[unroll]] for (uint i = 0; i < b_fetched.length(); ++i) {
    b_slice[own_unit(b_units, b_pitch) + i * b_at_once * b_pitch] = b_fetched[i];
  }
}

// A slice is two matrices deep, and set 0 takes the first.
void take(const uint set) {
  uint k = set * K;
  [[unroll]] for (uint i = 0; i < down; ++i) {
    coopMatLoad(a[set][i], a_slice, (part_row() + i * M) * a_pitch + k / 8, a_pitch, by_rows);
  }
  [[unroll]] for (uint j = 0; j < across; ++j) {
    uint column = part_column() + j * N;
    uint first = B_BY_ROWS ? k * b_pitch + column / 8 : column * b_pitch + k / 8;
    coopMatLoad(b[set][j], b_slice, first, b_pitch, B_BY_ROWS ? by_rows : by_columns);
  }
}

void multiply(const uint set, const uint from, const uint to) {
  [[unroll]] for (uint j = from; j < to; ++j) {
    [[unroll]] for (uint i = 0; i < down; ++i) {
      sums[i][j] = coopMatMulAdd(a[set][i], b[set][j], sums[i][j]);
    }
  }
}

void main() {
  SHOW_LAYER(all_c[0] = uvec4(0));
  [[unroll]] for (uint i = 0; i < down; ++i) {
    [[unroll]] for (uint j = 0; j < across; ++j) sums[i][j] = SUM(0.0);
  }
  fetch(0);
  share();
  fetch(1);
  barrier();
  take(0);

  // The products that run beside share() and fetch(), as tuned on an H100. The rest hide take().
  const uint split = SUM_BYTES == 4 ? across * 3 / 4 : across / 2;
  // A slice is fetched in the iteration before the one that shares it. Within one iteration, the
  // compiler would move each load down to its store, and wait for it there.
  const uint last = SIZE / TILE_K - 1;
  [[dont_unroll]] for (uint slice = 0; slice <= last; ++slice) {
    take(1);
    multiply(0, 0, across);
    barrier();
    share();
    fetch(min(slice + 2, last));
    multiply(1, 0, split);
    barrier();
    take(0);
    multiply(1, split, across);
  }

  const uint per_unit = 16 / SUM_BYTES;
  uint row = gl_WorkGroupID.y * TILE_M + part_row();
  uint column = gl_WorkGroupID.x * TILE_N + part_column();
  [[unroll]] for (uint i = 0; i < down; ++i) {
    [[unroll]] for (uint j = 0; j < across; ++j) {
      uint first = (row + i * M) * SIZE + column + j * N;
      coopMatStore(sums[i][j], all_c, first / per_unit, SIZE / per_unit, by_rows);
    }
  }
}
