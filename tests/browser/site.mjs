// The real daemon with a real browser on it. $VKDYNO is the program.
import assert from "node:assert/strict";
import { startBrowser } from "../../web/tools/browser.mjs";
import { startDaemon } from "../../web/tools/daemon.mjs";

export class Site {
  /** Scripts that failed, breaches of the content policy, and requests to other hosts. */
  faults = [];

  static async start(options = []) {
    const site = new Site();
    [site.daemon, site.browser] = await Promise.all([
      startDaemon(process.env.VKDYNO, options),
      startBrowser(),
    ]);
    site.page = await site.browser.newPage({
      viewport: { width: 1366, height: 768 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    site.page.setDefaultTimeout(120_000);
    site.page.on("pageerror", (error) => site.faults.push(error.message));
    site.page.on(
      "console",
      (line) => /Security Policy|Trusted/.test(line.text()) && site.faults.push(line.text()),
    );
    site.page.on(
      "request",
      (request) => request.url().startsWith(site.daemon.url) || site.faults.push(request.url()),
    );
    return site;
  }

  async stop() {
    await this.browser.close();
    await this.daemon.stop();
    assert.deepEqual(this.faults, []);
  }

  async api(method, path, body) {
    const reply = await fetch(`${this.daemon.url}/api/v1${path}`, {
      method,
      body: JSON.stringify(body),
    });
    const text = await reply.text();
    assert.ok(reply.ok, text);
    return reply.headers.get("content-type").includes("json") ? JSON.parse(text) : text;
  }

  /** Loads a view afresh, as from a shared link. */
  async open(view) {
    await this.page.goto("about:blank");
    await this.page.goto(`${this.daemon.url}/#${view}`);
  }

  shows(text) {
    return this.page.locator("main").getByText(text).filter({ visible: true }).first().waitFor();
  }

  click(role, name) {
    return this.page
      .getByRole(role, { name, exact: typeof name === "string" })
      .first()
      .click();
  }
}

/** Reports in which each benchmark takes about 10 ms, and 12 ms from the commit `stepAt` on. */
export function history({
  project,
  commits,
  benchmarks,
  stepAt = Infinity,
  device = "rig-1",
  first = 0,
}) {
  return Array.from({ length: commits }, (_, offset) => {
    const position = first + offset;
    const level = position >= stepAt ? 12 : 10;
    return {
      project,
      device,
      commit: { id: `c${position}`, position, subject: `Change number ${position}` },
      results: benchmarks.map((benchmark, index) => ({
        benchmark,
        metric: "time",
        unit: "ms",
        better: "lower",
        rounds: [0, 1, 2, 3].map(
          (round) => level + 0.01 * Math.sin(1e3 * (position + 1) * (round + 1.7) + index),
        ),
      })),
    };
  });
}
