// The real daemon on a free port, with a data folder of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

/**
 * @param {string} program
 * @param {string[]} options
 * @returns {Promise<{url: string, data: string, stop: () => Promise<void>}>}
 */
export async function startDaemon(program, options = []) {
  const data = mkdtempSync(join(tmpdir(), "vkdyno-web-"));
  const child = spawn(
    program,
    ["serve", "--listen", "127.0.0.1:0", "--data", data, "--log-level", "warning", ...options],
    { stdio: ["ignore", "pipe", "inherit"], env: { ...process.env, VKDYNO_LOCK_DIR: data } },
  );
  const exited = once(child, "exit");
  process.on("exit", () => child.kill());
  const stop = async () => {
    child.kill();
    await exited;
    rmSync(data, { recursive: true });
  };
  for await (const line of createInterface(child.stdout)) {
    return { url: line.replace("listening on ", ""), data, stop };
  }
  throw new Error(`${program} did not start`);
}
