import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { address, type Page } from "../../api/client.ts";
import { onKinds, onResults, useAll, useApi } from "../../api/hooks.ts";
import type { ChangePoint, Project, Series, Trend } from "../../api/types";
import { caseLabel, paramsText, seriesDevice } from "../../lib/format.ts";
import { amend, link, type Place } from "../../lib/location.ts";
import { ChangeActions, ChangeCells } from "../../ui/changes.tsx";
import { UrlSelect, type Choice } from "../../ui/fields.tsx";
import { Badge, Revision } from "../../ui/labels.tsx";
import { Card, Heading, Table } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";
import { TrendPlot } from "./plot.tsx";

/** The same quantity on other devices, each of which can be laid over the chart. */
function Overlays({ series, shown }: { series: Series; shown: number[] }): VNode {
  const { project, metric, unit, params } = series;
  const found = useApi<Page<Series>>(
    address("/series", { project, metric, benchmark: caseLabel(series), limit: 1000 }),
  );
  const twins =
    found.data?.items.filter(
      (twin) => twin.unit === unit && paramsText(twin.params) === paramsText(params),
    ) ?? [];
  const toggle = (id: number): void =>
    amend({
      series: (shown.includes(id) ? shown.filter((other) => other !== id) : [...shown, id]).join(),
    });
  return (
    <div class="row grow">
      {(twins.length > 0 ? twins : [series]).map((twin) => (
        <label key={twin.id}>
          <input
            type="checkbox"
            checked={shown.includes(twin.id)}
            disabled={shown.join() === String(twin.id)}
            onChange={() => toggle(twin.id)}
          />{" "}
          {seriesDevice(twin)}
        </label>
      ))}
    </div>
  );
}

function Controls({
  series,
  shown,
  zoomed,
}: {
  series: Series;
  shown: number[];
  zoomed: boolean;
}): VNode {
  const project = useApi<Project>(
    address(`/projects/${encodeURIComponent(series.project ?? "")}`),
  ).data;
  const branches = project?.branches?.filter((name) => name !== project.main_branch) ?? [];
  return (
    <div class="filters">
      <Overlays series={series} shown={shown} />
      {zoomed && (
        <button type="button" onClick={() => amend({ from: "", to: "" })}>
          Zoom out
        </button>
      )}
      {branches.length > 0 && (
        <UrlSelect
          name="branch"
          label="Branch"
          choices={[
            ["", project?.main_branch ?? ""],
            ...branches.map((name): Choice => [name, name]),
          ]}
        />
      )}
      <UrlSelect
        name="axis"
        label="Over"
        choices={[
          ["", "Commits"],
          ["time", "Time"],
        ]}
      />
    </div>
  );
}

function ChangeTable({
  changes,
  withDevice,
}: {
  changes: ChangePoint[];
  withDevice: boolean;
}): VNode {
  return (
    <Table
      titles={["At", "Verdict", ">Level", ">Change", ">95% interval", "Review"]}
      rows={changes.toReversed().toSorted((a, b) => Date.parse(b.time) - Date.parse(a.time))}
    >
      {(change) => (
        <tr key={change.id}>
          <td>
            <Revision commit={change.commit} job={change.job} project={change.series.project} />{" "}
            {change.subject}
            <div class="muted">{withDevice && seriesDevice(change.series)}</div>
            <div class="muted">{change.note}</div>
          </td>
          <td>
            <Badge word={change.verdict} />{" "}
            {change.state !== "open" && <Badge word={change.state} />}
          </td>
          <ChangeCells change={change} />
          <td>
            <ChangeActions change={change} />
          </td>
        </tr>
      )}
    </Table>
  );
}

export function TrendPage({ query }: { query: Place["query"] }): VNode {
  const { from, to, branch } = query;
  const ids = (query.series ?? "").split(",").map(Number);
  const trends = useAll<Trend>(
    ids.map((id) => address(`/series/${id}/trend`, { from, to, branch, max_points: 2000 })),
    onResults,
  );
  const pages = useAll<Page<ChangePoint>>(
    branch
      ? []
      : ids.map((id) => address(`/series/${id}/changes`, { limit: 1000, fresh: "false" })),
    onKinds("changes"),
  ).data;
  const changes = useMemo(() => pages?.flatMap(({ items }) => items) ?? [], [pages]);

  return (
    <Loaded from={trends}>
      {(loaded) => {
        const [{ series }] = loaded as [Trend];
        const family = `${series.benchmark.replace(/\/[^/]*$/, "/")}*`;
        return (
          <>
            <Heading title={`${series.benchmark} ${series.metric}`}>
              <span class="params grow">
                {paramsText(series.params).replaceAll(",", " ")} in {series.project}
              </span>
              <a
                href={link("/trend", {
                  project: series.project,
                  device: series.device_id,
                  search: family,
                })}
              >
                All of {family}
              </a>
            </Heading>
            <Card>
              <Controls series={series} shown={ids} zoomed={Boolean(from ?? to)} />
              <TrendPlot trends={loaded} changes={changes} query={query} />
            </Card>
            {changes.length > 0 && (
              <Card title="Change points">
                <ChangeTable changes={changes} withDevice={ids.length > 1} />
              </Card>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
