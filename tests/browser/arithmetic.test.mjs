// The dashboard's own calculations. They need neither a browser nor a daemon.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { linearScale, logScale } from "../../web/src/charts/scale.ts";
import { bracketOf } from "../../web/src/lib/changes.ts";
import { contextAt } from "../../web/src/lib/context.ts";
import {
  percent,
  percentRange,
  quantity,
  readableLabel,
  readableParams,
  spread,
  tick,
} from "../../web/src/lib/format.ts";
import { parsePercent } from "../../web/src/lib/numbers.ts";
import { shellWord } from "../../web/src/lib/shell.ts";
import { cacheLevels } from "../../web/src/pages/device/caches.ts";
import { setupKey, setupsOf } from "../../web/src/pages/device/readings.ts";
import { effectsOf, kernelsOf, sharesOf } from "../../web/src/pages/job/figures.ts";
import { draftOf, requestOf } from "../../web/src/pages/submit/draft.ts";
import { columnsOf } from "../../web/src/pages/trend/columns.ts";

/** Seeded numbers from 0 to 1. */
function generator(seed) {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}

test("quantities take the prefix that suits them", () => {
  assert.equal(quantity(65.51e12, "FLOP/s"), "65.51 TFLOP/s");
  assert.equal(quantity(0.0000148, "s"), "14.80 µs");
  assert.equal(quantity(999.99, "ms"), "1.000 s");
  assert.equal(quantity(-1500, "ns"), "-1.500 µs");
  assert.equal(quantity(19_431, "instructions"), "19431 instructions");
  assert.equal(tick(0.010002, "s", 0.000002), "10.002 ms");
  assert.equal(percent(0.00012), "0.012%");
  assert.equal(spread(10, 9.9, 10.3), "±3.00%");
  assert.equal(spread(10, null, null), "");
  assert.equal(spread(10, 10, 10), "");
  assert.equal(percentRange([0.11, 0.11]), "exact");
});

test("sizes read in binary units only where that is exact", () => {
  assert.equal(readableParams({ bytes: 2 ** 27, n: 4096 }), "bytes=128 MiB n=4096");
  assert.equal(readableParams({ bytes: 1536 * 1024 }), "bytes=1536 KiB");
  assert.equal(readableParams({ bytes: 1000 }), "bytes=1000");
  assert.equal(readableLabel("a{bytes=4194304,n=4096}"), "a{bytes=4 MiB,n=4096}");
});

test("a percentage is read as it is typed", () => {
  assert.deepEqual(
    ["0.7", "0,7", " .7 %", "100", "0"].map(parsePercent),
    [0.007, 0.007, 0.007, 1, 0],
  );
  assert.deepEqual(["", "101", "-1", "1 2", "abc"].map(parsePercent), Array(5).fill(null));
});

test("a scale holds its values, and its ticks are in order within it", () => {
  const random = generator(1);
  for (let trial = 0; trial < 500; ++trial) {
    const size = 10 ** (24 * random() - 12);
    const values = Array.from({ length: 1 + (trial % 5) }, () => size * (0.01 + random()));
    for (const scale of [linearScale(values, 0, 100), logScale(values, 0, 100, 10)]) {
      const places = scale.ticks.map(scale.at);
      assert.deepEqual(
        places,
        places.toSorted((a, b) => a - b),
      );
      assert.ok([...values.map(scale.at), ...places].every((at) => at > -1e-6 && at < 100 + 1e-6));
    }
  }
});

test("overlaid trends merge in the order of their commits, whatever their times", () => {
  const random = generator(2);
  for (let trial = 0; trial < 200; ++trial) {
    const commits = Array.from({ length: 12 }, (_, rank) => ({
      commit: `c${rank}`,
      rank,
      time: new Date(1e12 * random()).toISOString(),
    }));
    const trends = [0, 1, 2].map(() => commits.filter(() => random() < 0.4));
    const columns = columnsOf(trends);
    assert.deepEqual(
      columns.map(({ first }) => first),
      commits.filter((point) => trends.flat().includes(point)),
    );
    assert.deepEqual(
      trends.map((_, i) => columns.flatMap(({ points }) => points[i] ?? [])),
      trends,
    );
  }
});

test("a change's place is in doubt if noise widens it, or if commits were not measured", () => {
  const change = { commit: "c", previous_commit: "b", surely_before: "b", surely_after: "c" };
  assert.deepEqual(bracketOf(change), { base: "b", head: "c" });
  assert.deepEqual(bracketOf({ ...change, surely_before: "a" }), {
    base: "a",
    head: "c",
    doubt: "noise",
  });
  assert.equal(bracketOf({ ...change, unmeasured_between: true }).doubt, "unmeasured");
  assert.equal(bracketOf({ job: 5, previous_job: 3 }).base, "job:3");
});

test("choices follow the user until they are cleared, or the project changes", () => {
  const chosen = { project: "mesa", branch: "topic", base: "a", head: "b" };
  const at = (path, query) =>
    Object.values(contextAt({ path, query }, chosen)).filter(Boolean).join();
  assert.equal(at("/jobs/4", {}), "mesa,topic,a,b");
  assert.equal(at("/trend", { project: "mesa" }), "mesa,a,b");
  assert.equal(at("/jobs", { project: "other" }), "other");
  assert.equal(at("/", {}), "");
});

const levels = (sweep) =>
  cacheLevels(Object.entries(sweep).map(([kib, latency]) => ({ bytes: 1024 * kib, latency }))).map(
    ({ name, holds, latency }) => `${name} ${holds / 1024} ${latency}`,
  );

test("the cache levels of an H100 are found, and none are made up", () => {
  const h100 = { 16: 22, 128: 25, 256: 116, 1024: 146, 16_384: 149, 32_768: 265, 65_536: 348 };
  assert.deepEqual(levels({ ...h100, 262_144: 350 }), [
    "L1 128 23.5",
    "L2 16384 147.5",
    "Memory 262144 349",
  ]);
  assert.deepEqual(levels({ 16: 22, 64: 22, 1024: 146, 4096: 146 }), [
    "L1 64 22",
    "L2 or memory 4096 146",
  ]);
  assert.deepEqual(levels({ 1024: 146, 16_384: 149, 65_536: 348 }), []);
});

const trend = (metric, job, outage) => ({
  series: { benchmark: "alu/fma", metric },
  points: [{ value: 1, job }],
  outage,
});

test("a failure hides the older values of its case's other metrics", () => {
  const [{ readings }] = setupsOf(
    [trend("throughput", 1, { job: 2 }), trend("error", 1)],
    setupKey(),
  );
  assert.deepEqual(
    readings.map(({ metric, value }) => [metric, value]),
    [["throughput", undefined]],
  );
});

const time = (benchmark, value, calls, params) => ({
  benchmark,
  metric: "time",
  value,
  calls,
  params,
});

test("shares weigh times by calls, and leave out the total and what has no time", () => {
  const shares = sharesOf([
    time("a", 2, 1),
    time("b", 1, 6),
    time("c", undefined, 4),
    time("total", 8, 7, { kernels: 2 }),
  ]);
  assert.deepEqual(
    shares.map(({ result, share }) => `${result.benchmark} ${share}`),
    ["b 0.75", "a 0.25", "c 0"],
  );
});

const rate = (n, unit, value) => ({ benchmark: "k", params: { n }, unit, value });

test("a kernel's intensity comes from its own case", () => {
  const kernels = kernelsOf([rate(1, "FLOP/s", 8), rate(2, "B/s", 1), rate(1, "B/s", 2)]);
  assert.deepEqual(
    kernels.map(({ intensity }) => intensity),
    [4],
  );
});

test("a value's effect is that of its best right setting", () => {
  const ranking = [
    { choice: { A: 16, B: 1 }, value: 2 },
    { choice: { A: 8, B: 1 }, value: 3 },
    { choice: {}, value: 5 },
    { choice: { A: 8, B: 1 }, value: 1, status: "failed" },
  ];
  const values = [
    { value: "8", tried: 2, loss: 0.5 },
    { value: "16", tried: 1, loss: 0 },
  ];
  assert.deepEqual(effectsOf(ranking), [{ name: "A", values, reach: 0.5 }]);
});

const work = (fields) => requestOf({ ...draftOf({}), kind: "files", ...fields }).benchmarks[0];

test("the job form reads lists and formulas, and refuses a field that is set twice", () => {
  assert.deepEqual(work({ groups: "4 2" }).groups, [4, 2]);
  assert.deepEqual(work({ groups: "min(n, 8) / 2, 1" }).groups, ["min(n, 8) / 2", 1]);
  assert.deepEqual(
    work({ push: "v = [1, n - 1] big=18446744073709551615, on=true, e=n == 1" }).push,
    {
      v: [1, "n - 1"],
      big: "18446744073709551615",
      on: true,
      e: "n == 1",
    },
  );
  assert.throws(() => work({ push: "2" }), /Push constants: “2”/);
  assert.throws(() => work({ groups: "4", description: '{"groups": 2}' }), /“groups” is also set/);
  const swept = { name: "memory/latency{stride=64}", params: { bytes: [4096, 8192] } };
  assert.equal(
    draftOf({ benchmarks: [swept] }).selectors,
    "memory/latency{stride=64,bytes=4096,8192}",
  );
});

test("a shell reads a quoted word back as it was", () => {
  for (const word of ["plain", "it's", "a b\n$HOME `x` \\ *", "", "http://[::1]:7470"]) {
    assert.equal(execFileSync("sh", ["-c", `printf %s ${shellWord(word)}`]).toString(), word);
  }
});
