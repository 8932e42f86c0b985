import { Fragment, type VNode } from "preact";
import { address } from "../../api/client.ts";
import { useApi } from "../../api/hooks.ts";
import type { Job, Result } from "../../api/types";
import { Plot, type Axis } from "../../charts/plot.tsx";
import { caseLabel, quantity, spread, tick } from "../../lib/format.ts";
import { amend, type Place } from "../../lib/location.ts";
import { searchFor } from "../../lib/search.ts";
import { UrlSearch } from "../../ui/fields.tsx";
import { Badge, CaseName } from "../../ui/labels.tsx";
import { Card, Table } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";

const roundAxis: Axis = { title: "Round", label: String, whole: true };

function Rounds({ job, index, result }: { job?: number; index: number; result: Result }): VNode {
  const withSamples = useApi<Job>(address(`/jobs/${job}`, { samples: true }));
  return (
    <div class="columns">
      <div>
        <h3>Each round's {result.metric}</h3>
        <Plot
          height={200}
          x={roundAxis}
          y={{ title: result.metric, label: (value, step) => tick(value, result.unit, step) }}
          layers={[
            {
              name: "Round",
              draw: "both",
              marks: (result.rounds ?? []).map((y, i) => ({ x: i + 1, y })),
            },
          ]}
        />
      </div>
      <div>
        <h3>Samples by round</h3>
        <Loaded from={withSamples}>
          {({ results }) => {
            const marks = (results?.[index]?.samples_ns ?? []).flatMap((samples, round) =>
              samples.map((y, i) => ({ x: round + 0.7 + (0.6 * (i + 0.5)) / samples.length, y })),
            );
            if (marks.length === 0) return <Empty>No raw samples are kept for this result.</Empty>;
            const x = { ...roundAxis, label: (round: number) => String(Math.round(round)) };
            return (
              <Plot
                height={200}
                x={x}
                y={{ title: "Time", label: (value, step) => tick(value, "ns", step) }}
                layers={[{ name: "Sample", draw: "dots", marks }]}
              />
            );
          }}
        </Loaded>
      </div>
    </div>
  );
}

function statusOf({ status = "ok", verified }: Result, job: Job): string {
  if (status !== "ok") return status;
  if (job.request?.mode === "compile") return "compiled";
  return verified ? "verified" : "not verified";
}

/** A case's metrics follow each other, and mostly have the same warnings. */
function newWarnings(shown: Result, above?: Result): string[] {
  const isSameCase = above && above.side === shown.side && caseLabel(above) === caseLabel(shown);
  return (shown.warnings ?? []).filter((text) => !(isSameCase && above.warnings?.includes(text)));
}

export function Results({ job, query }: { job: Job; query: Place["query"] }): VNode {
  const matches = searchFor(query.find ?? "");
  const all = (job.results ?? []).map((result, index) => ({ result, index }));
  const rows = all
    .filter(({ result }) =>
      matches([result.benchmark, result.metric, statusOf(result, job)], result.params),
    )
    .toSorted(
      (a, b) => Number(b.result.status === "failed") - Number(a.result.status === "failed"),
    );
  return (
    <Card
      title="Results"
      aside={
        (all.length > 10 || query.find) && (
          <UrlSearch name="find" label="Filter results" hint="fma f32, a metric or a status" />
        )
      }
    >
      <Table
        titles={["Benchmark", "Metric", ">Value", ">95% interval", "Status", ""]}
        rows={rows}
        wrapping
      >
        {({ result, index }, place) => {
          const open = query.result === String(index);
          const count = result.rounds?.length ?? 0;
          return (
            <Fragment key={index}>
              <tr>
                <td>
                  <CaseName of={{ ...result, project: job.project }} series={result.series} />{" "}
                  {result.side && <Badge word={result.side} />}
                  {result.reason && <div class="reason">{result.reason}</div>}
                  {newWarnings(result, rows[place - 1]?.result).map((warning) => (
                    <div key={warning} class="warning">
                      ⚠ {warning}
                    </div>
                  ))}
                </td>
                <td>{result.metric}</td>
                <td class="number">
                  <strong>
                    {result.value !== undefined && quantity(result.value, result.unit)}
                  </strong>
                </td>
                <td class="number">
                  {result.exact ? "exact" : spread(result.value ?? 0, ...(result.interval ?? []))}
                </td>
                <td>
                  <Badge word={statusOf(result, job)} />
                </td>
                <td class="number">
                  {count > 0 && (
                    <button
                      type="button"
                      aria-expanded={open}
                      onClick={() => amend({ result: open ? "" : index }, "replace")}
                    >
                      {count} {count === 1 ? "round" : "rounds"}
                    </button>
                  )}
                </td>
              </tr>
              {open && (
                <tr>
                  <td colSpan={6}>
                    <Rounds job={job.id} index={index} result={result} />
                  </td>
                </tr>
              )}
            </Fragment>
          );
        }}
      </Table>
      {rows.length === 0 && <Empty>No result matches.</Empty>}
    </Card>
  );
}
