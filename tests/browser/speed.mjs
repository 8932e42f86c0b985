// For `./dev bench dashboard`: prints the seconds from opening each large view until it is drawn.
import { history, Site } from "./site.mjs";

const names = (count) => Array.from({ length: count }, (_, i) => `shader/${i}`);
const site = await Site.start(["--no-worker"]);
for (let first = 0; first < 100_000; first += 10_000) {
  await site.api(
    "POST",
    "/results",
    history({ project: "long", commits: 10_000, first, benchmarks: names(1), stepAt: 61_000 }),
  );
}
for (let first = 0; first < 100; first += 20) {
  await site.api(
    "POST",
    "/results",
    history({ project: "wide", commits: 20, first, benchmarks: names(3500), stepAt: 99 }),
  );
}
await site.api("GET", "/changes");

const views = {
  "trend of 100,000 points": ["/trend?series=1", ".trend-chart canvas"],
  "page of 200 series": ["/trend?project=wide", ".tile:nth-child(200)"],
  "comparison of 3,500 rows": ["/compare?project=wide&base=c98&head=c99", ".compared"],
};
const seconds = {};
for (const [name, [view, selector]] of Object.entries(views)) {
  const times = [];
  for (let run = 0; run < 5; ++run) {
    await site.open(view);
    await site.page.waitForFunction((wanted) => document.querySelector(wanted), selector);
    times.push(
      await site.page.evaluate(
        () =>
          new Promise((done) =>
            requestAnimationFrame(() => setTimeout(() => done(performance.now()))),
          ),
      ),
    );
  }
  seconds[name] = times.toSorted((a, b) => a - b)[2] / 1000;
}
await site.stop();
console.log(JSON.stringify(seconds));
