// The views of a device, a capture, a tuning job and a corpus.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { failure, gpu, result, Site } from "./site.mjs";

const site = await Site.start(["--no-worker"]);
const { page } = site;
after(() => site.stop());

const rate = (benchmark, metric, unit, value, params) =>
  result(benchmark, value, { metric, unit, params, better: "higher" });
const fma = (value) => rate("alu/fma", "throughput", "FLOP/s", value, { type: "f32" });
const report = async (results, fields) =>
  (await site.api("POST", "/results", { device: gpu, results, ...fields })).jobs[0];
const shader = { name: "k", shader: "k.comp", files: { "k.comp": "#version 450\n" } };

test("a portrait has one driver and variant, its newest results, and their jobs", async () => {
  for (const position of [1, 2, 3])
    await report([fma(1e12)], { commit: { id: `c${position}`, position } });
  const latencies = {
    12: 20,
    14: 20,
    16: 21,
    18: 100,
    20: 105,
    22: 108,
    24: 200,
    26: 300,
    28: 305,
  };
  const full = await report([
    fma(2e12),
    rate("memory/bandwidth", "bandwidth", "B/s", 1e12, { access: "read" }),
    ...Object.entries(latencies).map(([power, value]) =>
      result("memory/latency", value, {
        metric: "latency",
        unit: "ns",
        params: { bytes: 2 ** power },
      }),
    ),
  ]);
  await report([fma(9e12)], { variant: "amdvlk" });
  await site.open("/devices/1");
  await site.lists(".bars a", ["f32 FMA2.000 TFLOP/s", "memory read1.000 TB/s"]);
  await site.lists("tbody tr", [
    "L164 KiB to 256 KiB20.0 ns",
    "L24 MiB to 16 MiB105 ns",
    "Memory303 ns",
  ]);
  await page.locator(".bars a").first().click();
  await site.shows(`Job ${full}`);
  await site.lists("td .case", ["alu/fma"]);

  await page.goBack();
  await page.getByLabel("Measured with").selectOption({ index: 1 });
  await site.lists(".bars a", ["9.000 TFLOP/s"]);
  await report([failure(fma(1), "wrong sums")], {
    variant: "amdvlk",
  });
  await site.shows("wrong sums");
  await site.lacks("TFLOP/s");
});

test("a user's kernel stands on the roofline of its driver, and of no other", async () => {
  const results = [
    rate("saxpy", "throughput", "FLOP/s", 1e11),
    rate("saxpy", "bandwidth", "B/s", 6e11),
  ];
  await site.open(`/jobs/${await report(results)}`);
  await site.lists(".columns tbody tr", ["0.167 FLOP/B60.00% of memory5.00% of f32"]);
  const device = { ...gpu, driver: { ...gpu.driver, build: "bbbb2222" } };
  await site.open(`/jobs/${await report(results, { device })}`);
  await site.shows("which has not run on this device with this job's driver");
});

test("a capture's kernels are listed by their share of time", async () => {
  const job = await report([
    result("rare", 3, { calls: 1 }),
    result("common", 1, { calls: 9 }),
    result("total", 12, { calls: 10, params: { kernels: 2 } }),
  ]);
  await site.open(`/jobs/${job}`);
  await site.lists("tr:has(.bar)", [
    "common 9 × 1.000 s9.000 s75.00%",
    "rare 1 × 3.000 s3.000 s25.00%",
  ]);
  await site.open("/jobs");
  await site.lists("tbody tr:first-child .case", ["rare, common, total"]);
});

test("a tuning job shows its ranking, its ties and the effect of each parameter", async () => {
  const ranking = [
    { choice: { TILE: 16, UNROLL: 1 }, value: 0.001, tied: true },
    { choice: { TILE: 16, UNROLL: 2 }, value: 0.001002, tied: true },
    { choice: { TILE: 8, UNROLL: 1 }, value: 0.0015 },
    { choice: { TILE: 32, UNROLL: 1 }, status: "failed", reason: "wrong output" },
  ];
  const tuning = [
    { benchmark: "k", winner: ranking[0].choice, settings: 6, tried: 4, raced: true, ranking },
  ];
  const work = { ...shader, tune: { TILE: [8, 16, 32], UNROLL: [1, 2] } };
  const job = await site.run(
    { mode: "tune", benchmarks: [work] },
    { tuning, results: [result("k", 0.001)] },
  );
  await site.open(`/jobs/${job}`);
  await site.shows("4 of 6 settings");
  await site.lists(".effects section", [
    "TILE8+50.00% (1 tried)16best (2 tried)32all failed (1 tried)",
    "UNROLL1best (3 tried)2+0.20%",
  ]);
  await site.lists("tr:has(code.case)", ["winner", "tied", "+50.00%", "wrong output"]);
  await page.getByLabel("Filter settings").fill("unroll=2");
  await site.lists("tr:has(code.case)", ["tied"]);
  await site.open("/jobs");
  await site.lists("tbody tr:first-child .case", ["k tune"]);
});

test("the shapes of one kernel are chosen by their parameters alone", async () => {
  const ranking = [{ choice: { TILE: 8 }, value: 0.001, tied: true }];
  const tuning = [64, 128].map((n) => ({
    benchmark: "k",
    params: { n },
    winner: { TILE: 8 },
    ranking,
  }));
  const work = { ...shader, params: { n: [64, 128] }, tune: { TILE: [8] } };
  const job = await site.run(
    { mode: "tune", benchmarks: [work] },
    { tuning, results: [result("k", 0.001)] },
  );
  await site.open(`/jobs/${job}`);
  await page.getByLabel("Shape").selectOption({ label: "n=128" });
  await site.shows("Tuning of k{n=128}");
});

test("a case's warning stands once, above all its metrics", async () => {
  const warnings = ["it is short"];
  const rated = { ...rate("blur", "bandwidth", "B/s", 1e9), warnings };
  const job = await report([
    result("blur", 1, { warnings }),
    rated,
    result("sum", 1, { warnings }),
  ]);
  await site.open(`/jobs/${job}`);
  await site.lists("tr:has(.warning)", ["blur", "sum"]);
});

const timed = () => report([result("blur", 1), result("blur", 1, { metric: "pipeline_time" })]);

test("compile times say nothing of outputs", async () => {
  await site.open(`/compare?base=job:${await timed()}&head=job:${await timed()}`);
  await site.shows("pipeline_time, lower is better");
  assert.equal(await page.getByText("outputs unchecked").count(), 1);
});

const exact = (metric, value) => ({
  benchmark: "fossils",
  metric,
  better: "lower",
  value,
  exact: true,
});

const side = (counts) => {
  const rows = counts.map((count, index) => `game.foz,fragment,${index},,,,${count}\n`);
  return report([
    {
      ...exact("shaders", counts.length),
      better: "higher",
      shader_table: `archive,stage,pipeline,code_hash,status,reason,instructions\n${rows.join("")}`,
    },
    exact("instructions", counts[0] + counts[1] + counts[2]),
  ]);
};

test("a corpus's comparison names its most helped and hurt shaders", async () => {
  await site.open(
    `/compare?base=job:${await side([100, 40, 7])}&head=job:${await side([50, 44, 7])}`,
  );
  await site.lists("[aria-label=helped] tbody tr", ["game.foz/0/fragment100 → 50−50.00%"]);
  await site.lists("[aria-label=hurt] tbody tr", ["game.foz/1/fragment40 → 44+10.00%"]);
  assert.equal(await page.getByLabel("Statistic").locator("option").count(), 1);
});
