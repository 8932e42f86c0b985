// Headless Chromium: $VKDYNO_CHROMIUM, or one on PATH, or else Playwright's own download.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** @returns {Promise<import("playwright-core").Browser>} */
export function startBrowser() {
  const installed = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) =>
      ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
    )
    .find(existsSync);
  return chromium.launch({
    executablePath: process.env.VKDYNO_CHROMIUM ?? installed,
    args: ["--disable-gpu", "--disable-quic"],
  });
}
