// What the user types is not lost, and what the user does happens once.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after, afterEach, test } from "node:test";
import { history, Site } from "./site.mjs";

const site = await Site.start(["--no-worker"]);
const { page } = site;
after(() => site.stop());
afterEach(() => page.unrouteAll({ behavior: "ignoreErrors" }));

const shader = "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}\n";
const jobsOf = async (project) => (await site.api("GET", `/jobs?project=${project}`)).items;
const button = (name) => page.getByRole("button", { name, exact: true }).first();

async function submit() {
  await site.click("button", "Submit");
  await page.waitForURL(/#\/jobs\/\d+$/);
  return (await site.api("GET", `/jobs/${/\d+$/.exec(page.url())}?files=true`)).request;
}

async function edit(request) {
  const { id } = await site.api("POST", "/jobs", request);
  await site.api("POST", `/jobs/${id}/cancel`);
  await site.open(`/jobs/${id}`);
  await site.click("link", "Edit as a new job");
  return (await site.api("GET", `/jobs/${id}?files=true`)).request;
}

test("a half-typed note outlasts live results, Escape and a failed request", async () => {
  const shape = { project: "notes", benchmarks: ["blur"] };
  await site.api("POST", "/results", history({ ...shape, commits: 30, stepAt: 15 }));
  await site.open("/?project=notes");
  await button("Acknowledge").waitFor();
  await site.settled();
  // The dialog opens between the two clicks, and the second must leave the focus in its field.
  await button("Acknowledge").dblclick({ delay: 50 });
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type("Traded for ");
  const later = history({ ...shape, benchmarks: ["sharpen"], commits: 30, stepAt: 22 });
  await site.api("POST", "/results", later);
  await site.shows("Change number 22");
  await page.keyboard.type("correct");

  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  // An Enter that is held opens the note, and does not also save it.
  await page.getByRole("button", { name: "Acknowledge" }).last().focus();
  await page.keyboard.down("Enter");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await page.getByRole("textbox", { name: "Note" }).press("End");
  await page.keyboard.type("ness");
  const mend = await site.fail(/\/changes\/\d+$/);
  await page.keyboard.press("Enter");
  await site.shows("HTTP status 502");
  mend();
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  const { items } = await site.api("GET", "/changes?project=notes");
  assert.deepEqual(
    items.map(({ commit, changes: [{ state, note }] }) => [commit, state, note]),
    [
      ["c22", "open", undefined],
      ["c15", "acknowledged", "Traded for correctness"],
    ],
  );
});

test("a review covers no change that came after its dialog, which ends with its page", async () => {
  const shape = { project: "late", commits: 30, stepAt: 15 };
  await site.api("POST", "/results", history({ ...shape, benchmarks: ["blur"] }));
  await site.open("/jobs?project=late");
  await site.click("link", "Overview");
  await button("Dismiss").click();
  await site.api("POST", "/results", history({ ...shape, benchmarks: ["sharpen"] }));
  await site.shows("2 regressed");
  await button("Mark dismissed").click();
  await site.shows("now has 2 such changes");
  const { items } = await site.api("GET", "/changes?project=late&state=open");
  assert.equal(items[0].changes.length, 2);
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "detached" });
});

test("a review opens again before the browser has reported that it closed", async () => {
  const shape = { project: "again", benchmarks: ["blur"], commits: 30, stepAt: 15 };
  await site.api("POST", "/results", history(shape));
  await site.open("/?project=again");
  await button("Acknowledge").waitFor();
  await site.settled();
  await button("Acknowledge").click();
  await page.getByRole("dialog").waitFor();
  await button("Dismiss").evaluate((dismiss) => {
    const dialog = document.querySelector("dialog");
    dialog.close();
    dismiss.click();
    return new Promise((resolve) => dialog.addEventListener("close", () => resolve()));
  });
  await button("Mark dismissed").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal((await site.api("GET", "/changes?project=again&state=dismissed")).items.length, 1);
});

test("a pasted shader outlasts another kind of work, Back and a reload", async () => {
  await site.open("/jobs");
  await site.click("link", "New job");
  await page.getByLabel("A GLSL shader").check();
  await page.getByLabel("Source").fill(shader);
  await page.getByLabel("An Amber script").check();
  await page.getByLabel("A GLSL shader").check();
  await page.goBack();
  await site.click("link", "New job");
  await page.reload();
  assert.equal(await page.getByLabel("Source").inputValue(), shader);
  assert.deepEqual((await submit()).benchmarks[0].files, { "shader.comp": shader });
  await site.open("/jobs/new");
  await page.getByLabel("Suites").waitFor();
});

const loseAnswer = async (route) => {
  await route.fetch();
  await route.abort();
};

test("a job is queued once, though the daemon is slow or its answer is lost", async () => {
  await site.open("/jobs/new?project=slow");
  const slow = await site.hold(/\/api\/v1\/jobs$/);
  await button("Submit").dblclick();
  await page.getByLabel("Suites").press("Enter");
  await slow.arrived;
  slow.release();
  await site.shows("queued");
  assert.equal((await jobsOf("slow")).length, 1);

  await site.open("/jobs/new?project=lost");
  await site.intercept(/\/api\/v1\/jobs$/, loseAnswer, { times: 1 });
  await site.click("button", "Submit");
  await site.shows("The daemon does not answer.");
  await page.reload();
  await submit();
  assert.equal((await jobsOf("lost")).length, 1);
});

test("the second click of a double click on Cancel does not run the job again", async () => {
  const { id } = await site.api("POST", "/jobs", { project: "cancel", benchmarks: ["quick"] });
  await site.open(`/jobs/${id}`);
  await site.click("button", "Cancel");
  await button("Run again").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await site.open("/jobs?project=cancel");
  await site.lists("tbody .case", ["quick"]);
});

test("an edited job is submitted as it is shown", async () => {
  const described = {
    name: "saxpy",
    shader: "saxpy.comp",
    files: { "saxpy.comp": shader, "common.glsl": "// Shared.\n" },
    params: { n: [64, 128] },
    groups: ["max(n / 64, 1)", 2],
    push: { a: 2.5, size: ["n", 4] },
  };
  const spirv = { name: "module", shader: "k.spv", binary_files: { "k.spv": "AwIjB/8A" } };
  const folder = { name: "all", each: { a: "a.comp" }, files: { "a.comp": shader } };
  const commit = { id: "abc", branch: "topic", position: 7, subject: "Unroll less" };
  for (const work of [spirv, folder, described]) {
    const before = await edit({ project: "edit", commit, device: "*H100*", benchmarks: [work] });
    assert.deepEqual(await submit(), before);
  }

  await edit({ project: "edit", commit, variant: "aco", benchmarks: [described] });
  for (const label of ["Workgroups", "Variant"]) await page.getByLabel(label).clear();
  await page.getByLabel("Commit", { exact: true }).clear();
  const cleared = await submit();
  assert.deepEqual(
    [cleared.commit, cleared.variant, cleared.benchmarks[0].groups],
    Array(3).fill(undefined),
  );
});

test("an edited shader stays out of its commit's trend, unless the user says otherwise", async () => {
  const work = { name: "own", shader: "own.comp", files: { "own.comp": shader } };
  const request = { project: "edits", commit: { id: "e1", position: 1 }, benchmarks: [work] };
  const dirty = page.getByLabel("Dirty");
  await edit(request);
  assert.equal(await dirty.isChecked(), false);
  await page.getByLabel("Source").fill(`${shader}// faster\n`);
  assert.equal(await dirty.isChecked(), true);
  await page.getByLabel("Commit", { exact: true }).fill("e2");
  assert.equal(await dirty.isChecked(), false);
  assert.equal(await page.getByLabel("Position").inputValue(), "");
  for (const alike of ["e", "E1 ", "e1"]) {
    await page.getByLabel("Commit", { exact: true }).fill(alike);
    assert.equal(await dirty.isChecked(), true);
  }
  assert.equal((await submit()).commit.dirty, true);

  await edit(request);
  await page.getByLabel("Source").fill(`${shader}// faster\n`);
  await dirty.uncheck();
  assert.ok(!(await submit()).commit.dirty);
});

test("a wrong name is refused in the form's words, and an imported device is not offered", async () => {
  await site.open("/jobs/new");
  await page.getByLabel("Built-in benchmarks").check();
  await page.getByLabel("Suites, globs or names").fill("quick alu/fmaa");
  await site.click("button", "Submit");
  await site.shows(/^Benchmarks: unknown benchmark "alu\/fmaa"/);
  await site.lists("select[name=device] option", ["The best there is"]);
});

test("the form takes push constants, a description, files and a new commit", async () => {
  await site.open("/jobs/new?project=notes");
  await page.getByLabel("A GLSL shader").check();
  await page.getByLabel("Push constants").fill("a=2 n=4 * 16");
  await page.getByLabel("Description, in JSON").fill('{"buffers": {"data": {"file": "big.bin"}');
  const big = Buffer.alloc(2 ** 20 + 4, 255);
  await page.getByLabel("Files:").setInputFiles([
    { name: "common.glsl", mimeType: "text/plain", buffer: Buffer.from("// Größe\r\n") },
    { name: "big.bin", mimeType: "application/octet-stream", buffer: big },
  ]);
  await button("Remove big.bin").waitFor();
  await page.getByLabel("Commit", { exact: true }).fill("c30");
  await site.click("button", "Submit");
  await site.shows(/^Description: /);

  await page.getByLabel("Description, in JSON").fill('{"buffers": {"data": {"file": "big.bin"}}}');
  await site.click("button", "Submit");
  await site.shows(/^Position: /);
  await page.getByLabel("Position").fill("30");
  const {
    commit,
    benchmarks: [work],
  } = await submit();
  assert.deepEqual(commit, { id: "c30", position: 30 });
  assert.deepEqual(work.push, { a: [2], n: ["4 * 16"] });
  assert.equal(work.files["common.glsl"], "// Größe\r\n");
  assert.equal(work.binary_files["big.bin"], big.toString("base64"));
  const hash = createHash("sha256").update(big).digest("hex");
  assert.deepEqual(await site.api("POST", "/files/missing", { hashes: [hash] }), { hashes: [] });
});
