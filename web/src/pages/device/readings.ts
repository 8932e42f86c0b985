// A device's newest value of each built-in case, and what the portrait picks from them.
import type { Series, Trend } from "../../api/types";
import { caseLabel } from "../../lib/format.ts";

export interface Reading extends Series {
  /** Absent when the case has never been `ok`. */
  value?: number;
  job: number;
}

export type Measured = Reading & { value: number };

/** Where several projects measured a case, the newest job counts. */
export function newestReadings(trends: Trend[]): Reading[] {
  const newest = new Map<string, Reading>();
  for (const { series, points } of trends) {
    const key = `${caseLabel(series)} ${series.metric}`;
    const { value, job = 0 } = points.at(-1) ?? {};
    if (job >= (newest.get(key)?.job ?? 0)) newest.set(key, { ...series, value, job });
  }
  return [...newest.values()];
}

export function param(reading: Reading, name: string): string {
  return String(reading.params?.[name] ?? "");
}

export function measured(readings: Reading[], benchmark: string, metric: string): Measured[] {
  return readings.filter(
    (reading): reading is Measured =>
      reading.benchmark === benchmark && reading.metric === metric && reading.value !== undefined,
  );
}

/** The highest reading under each name. */
export function best(
  readings: Measured[],
  nameOf: (reading: Measured) => string,
): [string, Measured][] {
  const highest = readings.toSorted((a, b) => b.value - a.value);
  return [...Map.groupBy(highest, nameOf)].flatMap(([name, [first]]) =>
    first ? [[name, first]] : [],
  );
}

export function computePeaks(readings: Reading[]): [string, Measured][] {
  const everyday = (reading: Measured): boolean =>
    param(reading, "data") !== "constant" &&
    param(reading, "mode") !== "workgroup" &&
    !param(reading, "tactic");
  const named = {
    "matrix/mma": "matrix",
    "matrix/gemm": "GEMM",
    "alu/dot": "dot product",
    "alu/fma": "FMA",
  };
  return Object.entries(named)
    .flatMap(([benchmark, name]) =>
      best(
        measured(readings, benchmark, "throughput").filter(everyday),
        (reading) => `${param(reading, "type") || "f16"} ${name}`,
      ),
    )
    .toSorted(([, a], [, b]) => b.value - a.value);
}

export function bandwidthPeaks(readings: Reading[]): [string, Measured][] {
  const cold = (benchmark: string): Measured[] =>
    measured(readings, benchmark, "bandwidth").filter((reading) => !param(reading, "bytes"));
  return [
    ...best(cold("memory/shared_bandwidth"), () => "shared memory"),
    ...best(cold("memory/bandwidth"), (reading) => `memory ${param(reading, "access")}`),
    ...best(cold("memory/image"), () => "image read"),
    ...best(
      measured(readings, "memory/transfer", "bandwidth"),
      (reading) => `transfer ${param(reading, "direction").replace("_", " ")}`,
    ),
  ];
}
