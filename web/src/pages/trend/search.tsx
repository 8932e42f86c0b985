// Finding series. Each is a small chart, so that a family can be seen at a glance.
import type { VNode } from "preact";
import { address, type Page } from "../../api/client.ts";
import { onResults, useApi } from "../../api/hooks.ts";
import type { Trend } from "../../api/types";
import { Sparkline } from "../../charts/sparkline.tsx";
import { caseLabel, quantity, seriesDevice, spread } from "../../lib/format.ts";
import { link, type Place } from "../../lib/location.ts";
import { DeviceSelect, Pager, ProjectSelect, UrlSearch } from "../../ui/fields.tsx";
import { CaseName } from "../../ui/labels.tsx";
import { Heading } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";

/** "fma type=f32" finds names that hold "fma", with that parameter. A selector stays as it is. */
function selector(search: string): string {
  if (/[*?{]/.test(search)) return search.trim();
  const words = search.split(/\s+/).filter(Boolean);
  const params = words.filter((word) => /.=./.test(word));
  const names = words.filter((word) => !word.includes("="));
  return `*${names.map((word) => `${word}*`).join("")}${params.length > 0 ? `{${params.join()}}` : ""}`;
}

function Tile({ trend: { series, points } }: { trend: Trend }): VNode {
  const last = points.at(-1);
  return (
    <a
      class="tile"
      href={link("/trend", { project: series.project, series: series.id })}
      title={caseLabel(series)}
    >
      <CaseName of={series} />
      <Sparkline points={points} />
      <span>
        <strong>{last ? quantity(last.value, series.unit) : "No value"}</strong>{" "}
        <span class="muted">
          {last && spread(last.value, last.low, last.high)} {series.metric}
        </span>
      </span>
      <span class="muted clip">
        {series.project} · {seriesDevice(series)}
      </span>
    </a>
  );
}

export function SearchPage({ query }: { query: Place["query"] }): VNode {
  const { project, device, metric, cursor, search = "" } = query;
  const trends = useApi<Page<Trend>>(
    address("/trends", {
      project,
      device,
      metric,
      cursor,
      benchmark: search && selector(search),
      last: 50,
      limit: 200,
    }),
    onResults,
  );
  return (
    <>
      <Heading title="Trends" />
      <div class="filters">
        <UrlSearch name="search" label="Benchmark" hint="fma type=f32, or alu/*" />
        <UrlSearch name="metric" label="Metric" hint="throughput" />
        <ProjectSelect />
        <DeviceSelect />
      </div>
      <Loaded from={trends}>
        {({ items, next }) => (
          <>
            {items.length === 0 && (
              <Empty>
                No series matches. <a href={link("/jobs/new", { project })}>Run a job</a> to make
                one.
              </Empty>
            )}
            <div class="tiles">
              {items.map((trend) => (
                <Tile key={trend.series.id} trend={trend} />
              ))}
            </div>
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </>
  );
}
