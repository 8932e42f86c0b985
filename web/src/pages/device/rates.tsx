// The charts of how fast a device computes and moves data.
import type { VNode } from "preact";
import { Plot, type Layer } from "../../charts/plot.tsx";
import { binarySize, caseLabel, quantity, tick } from "../../lib/format.ts";
import { link } from "../../lib/location.ts";
import { Card } from "../../ui/layout.tsx";
import {
  bandwidthPeaks,
  computePeaks,
  measured,
  param,
  type Measured,
  type Reading,
} from "./readings.ts";

export function Peaks({
  title,
  peaks,
}: {
  title: string;
  peaks: [string, Measured][];
}): VNode | null {
  if (peaks.length === 0) return null;
  const highest = Math.max(...peaks.map(([, { value }]) => value));
  return (
    <Card title={title}>
      <div class="bars">
        {peaks.map(([name, reading]) => (
          <a key={name} href={link("/trend", { series: reading.id })} title={caseLabel(reading)}>
            <span>{name}</span>
            <svg class="series-0" aria-hidden="true">
              <rect
                class="dot"
                height="100%"
                rx="2"
                width={`${Math.max(0.5, (100 * reading.value) / highest)}%`}
              />
            </svg>
            <strong class="number">{quantity(reading.value, reading.unit)}</strong>
          </a>
        ))}
      </div>
    </Card>
  );
}

function settingOf({ params }: Measured): string {
  return Object.entries(params ?? {})
    .filter(([name]) => name !== "bytes")
    .map((entry) => entry.join("="))
    .join(" ");
}

/** A line for each setting of the other parameters. Its steps are the caches. */
export function WorkingSet({
  readings,
  metric,
}: {
  readings: Reading[];
  metric: "latency" | "bandwidth";
}): VNode | null {
  const sized = measured(readings, `memory/${metric}`, metric).filter((reading) =>
    param(reading, "bytes"),
  );
  const layers = [...Map.groupBy(sized, settingOf)]
    .filter(([, line]) => line.length > 2)
    .map(([name, line]): Layer => ({
      name,
      draw: "both",
      marks: line
        .map((reading) => ({ x: Number(param(reading, "bytes")), y: reading.value }))
        .toSorted((a, b) => a.x - b.x),
    }));
  if (layers.length === 0) return null;
  return (
    <Card title={`Memory ${metric} by working set`}>
      <Plot
        x={{ title: "Working set", log: 2, label: binarySize }}
        y={{
          title: metric,
          include: [0],
          label: (value, step) => tick(value, sized[0]?.unit, step),
        }}
        layers={layers}
      />
    </Card>
  );
}

/** What a kernel can reach at most, by how much it computes for each byte that it reads. */
export function Roofline({ readings }: { readings: Reading[] }): VNode | null {
  const bandwidth = new Map(bandwidthPeaks(readings)).get("memory read")?.value;
  const roofs = computePeaks(readings).filter(([name]) =>
    ["f16 matrix", "f16 FMA", "f32 FMA", "f64 FMA"].includes(name),
  );
  if (!bandwidth || roofs.length === 0) return null;
  const ridges = roofs.map(([, { value }]) => value / bandwidth);
  const [left, right] = [Math.min(...ridges) / 16, Math.max(...ridges) * 8];
  const layers = roofs.map(([name, { value }]): Layer => ({
    name: `${name}, from ${(value / bandwidth).toPrecision(3)} FLOP/B`,
    draw: "line",
    marks: [left, value / bandwidth, right].map((x) => ({ x, y: Math.min(value, x * bandwidth) })),
  }));
  return (
    <Card title="Roofline">
      <Plot
        x={{
          title: "Operations for each byte read from memory",
          log: 10,
          label: (value) => tick(value, ""),
        }}
        y={{ title: "Highest throughput", log: 10, label: (value) => tick(value, "FLOP/s") }}
        layers={layers}
      />
    </Card>
  );
}
