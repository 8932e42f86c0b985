#version 450
// A workgroup computes a TILE_M by TILE_N tile of C, and each of its subgroups a part of that.
// Slices of A and B, TILE_K deep, pass through shared memory. While one slice is multiplied, the
// next is on its way to registers.
#include "matrix/matrix.glsl"
layout(binding = 0) readonly restrict buffer A { uvec4 all_a[]; };
layout(binding = 1) readonly restrict buffer B { uvec4 all_b[]; };
layout(binding = 2) writeonly restrict buffer C { uvec4 all_c[]; };

// Lengths along k are in units of 16 bytes.
const uint row_units = SIZE / 8;
const uint slice_units = TILE_K / 8;
// Odd, so that neighbouring rows start in different banks.
const uint pitch = slice_units + 1;
shared uvec4 slices[(TILE_M + TILE_N) * pitch];

const uint rows_at_once = GROUP_SIZE / slice_units;
const uint a_loads = TILE_M / rows_at_once;
const uint b_loads = TILE_N / rows_at_once;
uvec4 fetched[a_loads + b_loads];

const uint down = PART_M / M;
const uint across = PART_N / N;
#define SUM coopmat<SUM_TYPE, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
SUM sums[down][across];

uint own_row() { return gl_LocalInvocationID.x / slice_units; }
uint own_unit() { return gl_LocalInvocationID.x % slice_units; }
uint part_row() { return gl_SubgroupID / (TILE_N / PART_N) * PART_M; }
uint part_column() { return gl_SubgroupID % (TILE_N / PART_N) * PART_N; }

void fetch(uint slice) {
  uint unit = slice * slice_units + own_unit();
  uint a_first = (gl_WorkGroupID.y * TILE_M + own_row()) * row_units + unit;
  uint b_first = (gl_WorkGroupID.x * TILE_N + own_row()) * row_units + unit;
  [[unroll]] for (uint i = 0; i < a_loads; ++i) {
    fetched[i] = all_a[a_first + i * rows_at_once * row_units];
  }
  [[unroll]] for (uint i = 0; i < b_loads; ++i) {
    fetched[a_loads + i] = all_b[b_first + i * rows_at_once * row_units];
  }
}

void share() {
  uint first = own_row() * pitch + own_unit();
  [[unroll]] for (uint i = 0; i < a_loads + b_loads; ++i) {
    slices[first + i * rows_at_once * pitch] = fetched[i];
  }
}

void multiply() {
  [[unroll]] for (uint k = 0; k < TILE_K; k += K) {
    uint unit = k / 8;
    coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> a[down];
    [[unroll]] for (uint i = 0; i < down; ++i) {
      coopMatLoad(a[i], slices, (part_row() + i * M) * pitch + unit, pitch, by_rows);
    }
    [[unroll]] for (uint j = 0; j < across; ++j) {
      coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> b;
      coopMatLoad(b, slices, (TILE_M + part_column() + j * N) * pitch + unit, pitch, by_columns);
      [[unroll]] for (uint i = 0; i < down; ++i) sums[i][j] = coopMatMulAdd(a[i], b, sums[i][j]);
    }
  }
}

void main() {
  SHOW_LAYER(all_c[0] = uvec4(0));
  [[unroll]] for (uint i = 0; i < down; ++i) {
    [[unroll]] for (uint j = 0; j < across; ++j) sums[i][j] = SUM(0.0);
  }
  const uint last = SIZE / TILE_K - 1;
  // A slice is fetched in the iteration before the one that stores it. Within one iteration, the
  // compiler would move each load down to its store, and wait for it there.
  fetch(0);
  [[dont_unroll]] for (uint slice = 0; slice <= last; ++slice) {
    barrier();
    share();
    barrier();
    fetch(min(slice + 1, last));
    multiply();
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
