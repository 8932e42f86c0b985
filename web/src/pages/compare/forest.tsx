// A comparison's rows as a forest plot: each change with its interval, against the threshold.
import { Fragment, type VNode } from "preact";
import { useState } from "preact/hooks";
import { address } from "../../api/client.ts";
import { onResults, useApi } from "../../api/hooks.ts";
import { useDeviceName } from "../../api/session.ts";
import type { Comparison, ComparisonRow } from "../../api/types";
import { Plot } from "../../charts/plot.tsx";
import { extent, linearScale, type Scale } from "../../charts/scale.ts";
import { caseLabel, percentRange, quantity, signedPercent, tick } from "../../lib/format.ts";
import type { Query } from "../../lib/location.ts";
import { Badge, CaseName, CommitLink, JobLink } from "../../ui/labels.tsx";
import { Table } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";

const width = 280;

/** Wide enough for every change. An interval that reaches far past them is cut, and gets an arrow. */
function scaleFor(rows: ComparisonRow[], threshold: number): Scale {
  const [low, high] = extent([0, ...rows.map(({ change }) => change ?? 0)]);
  const reach = Math.max(2.5 * threshold, 0.15 * (high - low));
  const [lowest, highest] = extent([0, ...rows.flatMap(({ interval }) => interval ?? [])]);
  const ends = [Math.max(lowest, low - 4 * reach), Math.min(highest, high + 4 * reach)];
  return linearScale([low - reach, high + reach, ...ends], 0, width, 5);
}

function Ruler({ scale }: { scale: Scale }): VNode {
  return (
    <svg class="forest" width={width} height="16" role="img" aria-label="Change">
      {scale.ticks
        .filter((value) => scale.at(value) > 16 && scale.at(value) < width - 16)
        .map((value) => (
          <text key={value} x={scale.at(value)} y="12" text-anchor="middle">
            {`${value > 0 ? "+" : ""}${Number((100 * value).toPrecision(6))}%`}
          </text>
        ))}
    </svg>
  );
}

function Whisker({
  row,
  scale,
  threshold,
}: {
  row: ComparisonRow;
  scale: Scale;
  threshold: number;
}): VNode {
  const [low = 0, high = 0] = (row.interval ?? [row.change ?? 0, row.change ?? 0]).map(scale.at);
  const ends = `${low < 0 ? "M6 13l-6 5 6 5" : `M${low} 14v8`}${high > width ? `M${width - 6} 13l6 5-6 5` : `M${high} 14v8`}`;
  return (
    <svg class={`forest ${row.verdict}`} width={width} height="36" aria-hidden="true">
      <rect
        class="threshold"
        x={scale.at(-threshold)}
        width={scale.at(threshold) - scale.at(-threshold)}
        height="36"
      />
      <path class="zero" d={`M${scale.at(0)} 0v36`} />
      {typeof row.change === "number" && (
        <>
          <path class="line" d={`M${Math.max(0, low)} 18H${Math.min(width, high)}${ends}`} />
          <circle class="dot" cx={scale.at(row.change)} cy="18" r="3.5" />
        </>
      )}
    </svg>
  );
}

function RoundsPlot({ row }: { row: ComparisonRow }): VNode {
  const sides = {
    Base: row.base_rounds ?? [row.base],
    Head: row.head_rounds ?? [row.head ?? []].flat(),
  };
  return (
    <Plot
      height={200}
      x={{ title: "Round", label: String, whole: true }}
      y={{ title: row.metric, label: (value, step) => tick(value, row.unit, step) }}
      layers={Object.entries(sides).map(([name, rounds]) => ({
        name,
        draw: "both",
        marks: rounds.map((y, i) => ({ x: i + 1, y })),
      }))}
    />
  );
}

/** Rounds would be most of a large comparison, so a row's are fetched when it is opened. */
function Rounds({ row, source }: { row: ComparisonRow; source: Query }): VNode {
  const narrowed = { ...source, rounds: true, benchmark: caseLabel(row), metric: row.metric };
  const comparison = useApi<Comparison>(
    row.base_rounds ? null : address("/compare", narrowed),
    onResults,
  );
  if (row.base_rounds) return <RoundsPlot row={row} />;
  return (
    <Loaded from={comparison}>
      {({ rows }) => <RoundsPlot row={rows.find(({ series }) => series === row.series) ?? row} />}
    </Loaded>
  );
}

/** A shader that is only compiled has no output. */
const compileTime = /^(glslang|optimizer|pipeline|cached_pipeline|first_dispatch)_time$/;

function OutputCheck({ row: { output, exact, metric } }: { row: ComparisonRow }): VNode | null {
  if (exact || compileTime.test(metric)) return null;
  const { match = "unchecked", detail = "The sides ran in separate jobs." } = output ?? {};
  return (
    <div class={match === "different" ? "failure" : "muted nowrap"} title={detail}>
      {match === "different" ? "outputs differ" : `outputs ${match}`}
    </div>
  );
}

function Remarks({ row, device }: { row: ComparisonRow; device?: string }): VNode {
  const { metric, better, output, base_commit: base, settled_by: job } = row;
  // The note of a row that can be settled is a command, for which the page has a button.
  const remarks = [
    device,
    !row.can_settle && row.note,
    output && ["different", "unchecked"].includes(output.match) && output.detail,
  ];
  return (
    <div class="muted">
      {[`${metric}, ${better} is better`, ...new Set(remarks)].filter(Boolean).join(" · ")}
      {base && (
        <>
          {" "}
          · against <CommitLink id={base} project={row.project} />
        </>
      )}
      {job && (
        <>
          {" "}
          · {row.verdict === "inconclusive" ? "still open after" : "settled by"}{" "}
          <JobLink id={job} />
        </>
      )}
    </div>
  );
}

function keyOf(row: ComparisonRow): string {
  return `${row.series} ${caseLabel(row)} ${row.metric}`;
}

/** `picked` lists the ids of the series that the user came for. Their rows go first. */
export function Forest({
  rows,
  threshold,
  source,
  picked,
}: {
  rows: ComparisonRow[];
  threshold: number;
  source: Query;
  picked?: string;
}): VNode {
  const [opened, setOpened] = useState<string | null>(null);
  const nameOf = useDeviceName();
  const ids = picked?.split(",").map(Number) ?? [];
  const isPicked = (row: ComparisonRow): boolean => ids.includes(row.series ?? 0);
  const scale = scaleFor(rows, threshold);
  const severalDevices = new Set(rows.map((row) => `${row.device_id} ${row.variant}`)).size > 1;
  return (
    <Table
      titles={[
        "Benchmark",
        ">Base → head",
        <Ruler key="ruler" scale={scale} />,
        ">Change",
        "Verdict",
        "",
      ]}
      rows={[...rows.filter(isPicked), ...rows.filter((row) => !isPicked(row))]}
      wrapping
    >
      {(row, index) => (
        <Fragment key={index}>
          <tr class={isPicked(row) ? "compared picked" : "compared"}>
            <td>
              <CaseName of={row} series={row.series} />{" "}
              {row.head_case && <span class="params">→ {row.head_case}</span>}
              {isPicked(row) && <Badge word="picked" />}
              <Remarks row={row} device={severalDevices ? nameOf(row) : undefined} />
            </td>
            <td class="number">
              {quantity(row.base, row.unit)} →{" "}
              {typeof row.head === "number" ? quantity(row.head, row.unit) : "no value"}
            </td>
            <td class="flush">
              <Whisker row={row} scale={scale} threshold={row.threshold ?? threshold} />
            </td>
            <td class="number">
              <strong>{typeof row.change === "number" && signedPercent(row.change)}</strong>
              <div class="muted">{percentRange(row.interval)}</div>
            </td>
            <td>
              <Badge word={row.verdict} /> {row.suspected && <Badge word="suspected" />}
              <OutputCheck row={row} />
            </td>
            <td>
              <button
                type="button"
                aria-label={`Rounds of ${caseLabel(row)}`}
                aria-expanded={opened === keyOf(row)}
                onClick={() => setOpened(opened === keyOf(row) ? null : keyOf(row))}
              >
                Rounds
              </button>
            </td>
          </tr>
          {opened === keyOf(row) && (
            <tr>
              <td colSpan={6}>
                <Rounds row={row} source={source} />
              </td>
            </tr>
          )}
        </Fragment>
      )}
    </Table>
  );
}
