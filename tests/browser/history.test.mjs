import assert from "node:assert/strict";
import { after, test } from "node:test";
import { history, Site } from "./site.mjs";

const site = await Site.start(["--no-worker"]);
const { page } = site;
after(() => site.stop());

const shape = { project: "mesa", commits: 40, benchmarks: ["fossil/dota2", "other"] };
await site.api("PATCH", "/projects/mesa", { repository_url: "https://git.example/mesa.git" });

test("a regression appears live, and leads to its comparison and the ministat text", async () => {
  await site.open("/?project=mesa");
  await site.shows("nothing is watched");
  await site.api("POST", "/results", history({ ...shape, stepAt: 25 }));
  await site.shows("Change number 25");
  await site.shows("2 regressed");
  assert.equal(
    await page.getByRole("link", { name: "c25" }).getAttribute("href"),
    "https://git.example/mesa/commit/c25",
  );

  await page.locator("main").getByRole("link", { name: "Compare" }).click();
  await site.shows("The head has regressed.");
  await site.click("button", "Rounds of other");
  await page.locator(".plot .series-1 .dot").nth(3).waitFor();
  await site.click("button", "Copy ministat");
  await site.shows("Copied");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(copied, /Difference at 95.0% confidence/);
  const report = await site.api("GET", "/compare?project=mesa&base=c24&head=c25&format=ministat");
  assert.equal(copied, `${report}\nVerdict: regressed (2 regressed)\n`);
});

test("a trend is found, overlaid, zoomed and compared, by keyboard too", async () => {
  await site.api("POST", "/results", history({ ...shape, device: "rig-2", first: 20 }));
  await site.open("/trend");
  await page.getByLabel("Search").fill("dota");
  await page.waitForFunction(() => document.querySelectorAll(".tile").length === 2);
  await page.locator(".tile").first().click();
  await page.getByRole("checkbox", { name: "rig-2" }).check();
  await site.shows("c59");

  await page.getByRole("slider").focus();
  for (const key of ["Home", "Enter", "Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"])
    await page.keyboard.press(key);
  await site.shows("Picked");
  await page.keyboard.press("Enter");
  await site.click("button", "Zoom to them");
  await site.shows("31 points");
  await page.reload();
  await site.click("link", "Compare these two");
  await site.shows("The head has regressed.");
  assert.match(page.url(), /base=c0&head=c30/);
});

test("a change is acknowledged with a note, and bisected live", async () => {
  await site.open("/trend?series=1");
  await site.click("button", "Acknowledge");
  await page.getByLabel("Note").fill("Traded for correctness");
  await site.click("button", "Mark acknowledged");
  await page.getByRole("button", { name: "Reopen" }).waitFor();
  await site.shows("Traded for correctness");

  await site.click("button", "Reopen");
  await page.reload();
  await site.click("button", "Acknowledge");
  await site.click("button", "Mark acknowledged");
  await page.getByRole("button", { name: "Reopen" }).waitFor();
  const { items } = await site.api("GET", "/changes?state=acknowledged");
  assert.equal(items[0].changes[0].note, "Traded for correctness");

  await site.click("button", "Bisect");
  await site.shows("vkdyno bisect --join 1");
  await site.api("PUT", "/bisections/1/commits", { commits: ["c24", "c25"] });
  const { next } = await site.api("GET", "/bisections/1");
  await site.api("POST", "/bisections/1/observations", { commit: next, values: [10.5] });
  await site.shows("10.50 ms");

  for (let bisection = await site.api("GET", "/bisections/1"); bisection.next;) {
    const value = (bisection.next === "c25" ? 12 : 10.5) + bisection.observation_count / 1000;
    const observation = { commit: bisection.next, values: [value] };
    bisection = await site.api("POST", "/bisections/1/observations", observation);
  }
  await site.shows("c25 Change number 25");
  await site.shows("which is worse");
});
