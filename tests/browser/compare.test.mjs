import assert from "node:assert/strict";
import { after, test } from "node:test";
import { gpu, history, result, Site } from "./site.mjs";

const site = await Site.start(["--no-worker"]);
const { page } = site;
after(() => site.stop());

const benchmarks = Array.from({ length: 200 }, (_, i) => `shader/${i}`);
const wide = history({ project: "wide", commits: 24, benchmarks });
for (const { results } of wide.slice(20)) {
  for (const slowed of results.slice(7, 10))
    slowed.rounds = slowed.rounds.map((time) => time * 1.1);
}
await site.api("POST", "/results", wide);

async function copy(format) {
  await site.click("button", `Copy ${format}`);
  await site.shows("Copied");
  return page.evaluate(() => navigator.clipboard.readText());
}

test("a copied text follows the page's filter, and agrees with its verdict", async () => {
  await site.open("/compare?project=wide&base=c19&head=c20");
  await site.shows("3 regressed");
  const all = await copy("ministat");
  for (const slowed of [7, 8, 9]) assert.match(all, new RegExp(`of shader/${slowed},`));
  assert.match(all, /Verdict: regressed \(3 regressed, /);

  await page.getByLabel("Filter rows").fill("shader/8");
  await page.getByLabel("Verdict").selectOption("regressed");
  await site.lists(".compared", ["shader/8"]);
  assert.equal(await page.locator(".report").count(), 0);
  const one = await copy("ministat");
  assert.deepEqual(one.match(/shader\/\d+/g), ["shader/8"]);
  assert.match(one, /Difference at 95/);
  assert.doesNotMatch(one, /No difference proven/);
});

test("a link from a trend keeps the commit's other devices, and puts its series first", async () => {
  const other = { project: "wide", commits: 2, first: 19, benchmarks: ["blur"], device: "rig-2" };
  await site.api("POST", "/results", history(other));
  const [{ id }] = (await site.api("GET", "/series?benchmark=shader/150")).items;
  await site.open(`/trend?series=${id}&base=c19&head=c20`);
  await site.click("link", "Compare these two");
  await site.lists(".compared:first-child", ["shader/150"]);
  await page.getByLabel("Filter rows").fill("rig-2");
  await site.lists(".compared", ["blur"]);
});

test("an open comparison follows new results, and Compare fetches it again", async () => {
  const shape = { project: "live", benchmarks: ["blur"] };
  await site.api("POST", "/results", history({ ...shape, commits: 20 }));
  await site.open("/compare?project=live&base=c18&head=c19");
  await site.lists(".compared", ["blur"]);
  await copy("Markdown");
  await site.api(
    "POST",
    "/results",
    history({ ...shape, benchmarks: ["sharpen"], commits: 20, stepAt: 19 }),
  );
  await site.shows("The head has regressed.");
  assert.equal(await page.locator(".report").count(), 0);

  await page.route(/\/api\/v1\/events/, (route) => route.abort());
  await page.reload();
  await site.lists(".compared", ["sharpen", "blur"]);
  await page.getByText("not live").waitFor();
  await site.api("POST", "/results", history({ ...shape, benchmarks: ["unseen"], commits: 20 }));
  await site.click("button", "Compare");
  await site.shows("unseen");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a button settles an open comparison, live, and its row says that outputs were checked", async () => {
  for (const [commit, time] of Object.entries({ a: 1, b: 1.009 })) {
    const request = { project: "open", commit, benchmarks: ["dispatch/barrier"] };
    await site.run(request, { results: [result("dispatch/barrier", time)] });
  }
  await site.open("/compare?project=open&base=a&head=b");
  await site.shows("The measurements do not settle it.");
  await site.shows("outputs unchecked");
  await page.getByRole("button", { name: "Settle 1 row" }).dblclick();
  await site.shows(/Paired job \d+.*queued/);
  const job = await site.work(() => ({
    base_driver: gpu.driver,
    results: [
      result("dispatch/barrier", 1, { side: "base" }),
      result("dispatch/barrier", 1.05, { side: "head", output: { match: "equal" } }),
    ],
  }));
  await site.shows("The head has regressed.");
  await site.shows(`settled by job ${job}`);
  await site.shows("outputs equal");
  assert.equal((await site.api("GET", "/jobs?project=open")).items.length, 3);
  await site.open("/?project=open");
  await site.shows(`as job ${job} has confirmed`);
});

test("a row that its paired job leaves open is not called settled", async () => {
  for (const [commit, time] of Object.entries({ a: 1, b: 1.009 })) {
    const request = { project: "still-open", commit, benchmarks: ["dispatch/barrier"] };
    await site.run(request, { results: [result("dispatch/barrier", time)] });
  }
  await site.open("/compare?project=still-open&base=a&head=b");
  await site.click("button", "Settle 1 row");
  await site.shows(/Paired job \d+.*queued/);
  const rounds = [0.9, 1.1, 0.95, 1.05, 1, 1.2, 0.8, 1, 1.1, 0.9];
  const job = await site.work(() => ({
    base_driver: gpu.driver,
    results: [
      result("dispatch/barrier", 1, { side: "base" }),
      result("dispatch/barrier", 1, { side: "head", rounds }),
    ],
  }));
  await site.shows(`still open after job ${job}`);
  await site.lacks("settled by");
});

test("errors use the fields' own words and units", async () => {
  await site.open("/compare?project=wide&base=c19&head=c20&threshold=150");
  await site.shows("Threshold: must be a percentage from 0 to 100.");
  await site.open("/compare?project=wide&base=c19&head=c999");
  await site.shows(/^Head: /);
});

test("on a phone the navigation takes one row, and verdicts are in view", async () => {
  await page.setViewportSize({ width: 390, height: 800 });
  await site.open("/compare?project=wide&base=c19&head=c20");
  const verdict = await page.locator(".compared .badge").first().boundingBox();
  assert.ok(verdict.x + verdict.width <= 390);
  const tops = await page.locator("nav a").evaluateAll((links) => links.map((a) => a.offsetTop));
  assert.equal(new Set(tops).size, 1);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("no page is wider than a phone", async () => {
  await page.setViewportSize({ width: 390, height: 800 });
  const views = [
    "/",
    "/trend",
    "/trend?series=1",
    "/jobs",
    "/jobs/1",
    "/jobs/new",
    "/devices/1",
    "/api",
  ];
  for (const view of views) {
    await site.open(view);
    await page.locator("h1").waitFor();
    await site.lists(".loading", []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, view);
  }
});
