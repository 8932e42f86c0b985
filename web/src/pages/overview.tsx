import { Fragment, type VNode } from "preact";
import { useContext } from "preact/hooks";
import { address, type Page } from "../api/client.ts";
import { onKinds, useAll } from "../api/hooks.ts";
import { Projects } from "../api/projects.ts";
import type { ChangeGroup, Job } from "../api/types";
import { counted, dateTime, seriesDevice } from "../lib/format.ts";
import { link, type Place } from "../lib/location.ts";
import { ChangeActions, ChangeCells } from "../ui/changes.tsx";
import { ProjectSelect, UrlSelect } from "../ui/fields.tsx";
import { JobTable, submitJob } from "../ui/jobs.tsx";
import { Badge, CaseName, Revision } from "../ui/labels.tsx";
import { Card, Heading, Table } from "../ui/layout.tsx";
import { Action, Empty, Loaded } from "../ui/states.tsx";
import { Fleet } from "./devices.tsx";

function Welcome(): VNode {
  return (
    <Card title="Nothing has been measured yet">
      <p>Run the quick suite on this daemon's best device. It takes a few seconds.</p>
      <p>
        <Action primary run={() => submitJob({ project: "quickstart", benchmarks: ["quick"] })}>
          Run quick
        </Action>
      </p>
      <p>To build a history, submit a job from your project's checkout at each commit:</p>
      <pre>
        vkdyno submit quick --project NAME --server{" "}
        {location.origin + location.pathname.replace(/\/$/, "")}
      </pre>
    </Card>
  );
}

function Group({ group, moreLink }: { group: ChangeGroup; moreLink: string }): VNode | null {
  const { project, changes, counts } = group;
  const [worst] = changes;
  if (!worst) return null;
  const hidden = counts.regressed + counts.improved + counts.same - changes.length;
  return (
    <article class="group">
      <header>
        <h3>
          {project} <Revision commit={group.commit} job={worst.job} project={project} />{" "}
          {group.subject}
        </h3>
        {(["regressed", "improved", "same"] as const).map(
          (word) => counts[word] > 0 && <Badge key={word} word={word} count={counts[word]} />,
        )}
        <span class="muted grow">
          after{" "}
          <Revision commit={group.previous_commit} job={worst.previous_job} project={project} />,{" "}
          {dateTime(group.time)}
        </span>
        <ChangeActions change={worst} wholeCommit />
      </header>
      <Table
        titles={["Benchmark", "Metric", "Device", ">Level", ">Change", ">95% interval"]}
        rows={changes}
      >
        {(change) => (
          <tr key={change.id}>
            <td>
              <CaseName of={change.series} series={change.series.id} />
              {change.note && <div class="muted">{change.note}</div>}
            </td>
            <td>{change.series.metric}</td>
            <td>{seriesDevice(change.series)}</td>
            <ChangeCells change={change} />
          </tr>
        )}
      </Table>
      {hidden > 0 && group.commit && (
        <a href={moreLink}>and {counted(hidden, "more series", "more series")}</a>
      )}
    </article>
  );
}

function Changes({ query }: { query: Place["query"] }): VNode {
  const { project, commit, cursor, show = "" } = query;
  const filters: Record<string, object> = {
    "": { verdict: "regressed", state: "open" },
    improved: { verdict: "improved" },
    acknowledged: { state: "acknowledged" },
    dismissed: { state: "dismissed" },
  };
  // The route lists one project after another, and a busy one would hide the rest.
  const all = useContext(Projects).map(({ name }) => name);
  const projects = project ? [project] : all;
  const page = {
    commit,
    cursor,
    limit: projects.length > 1 ? 4 : 10,
    per_commit: commit ? 10_000 : 5,
  };
  const groups = useAll<Page<ChangeGroup>>(
    projects.map((name) =>
      address("/changes", { project: name, ...page, fresh: "false", ...filters[show] }),
    ),
    onKinds("changes"),
  );
  const choice = (
    <UrlSelect
      name="show"
      label="Show"
      choices={[
        ["", "Open regressions"],
        ["improved", "Improvements"],
        ["acknowledged", "Acknowledged"],
        ["dismissed", "Dismissed"],
        ["all", "All changes"],
      ]}
    />
  );
  return (
    <Card title={show ? "Changes" : "Open regressions"} aside={choice}>
      <Loaded from={groups}>
        {(pages) => (
          <>
            {pages.every(({ items }) => items.length === 0) && (
              <Empty>{show ? "There are no such changes." : "No regression is open."}</Empty>
            )}
            {pages.map(({ items, next }, index) => (
              <Fragment key={projects[index]}>
                {items.map((group) => (
                  <Group
                    key={group.changes[0]?.id}
                    group={group}
                    moreLink={link("/", { show, project: group.project, commit: group.commit })}
                  />
                ))}
                {next && (
                  <p>
                    <a href={link("/", { show, project: projects[index], cursor: next })}>
                      Earlier in {projects[index]} →
                    </a>
                  </p>
                )}
              </Fragment>
            ))}
            {(commit ?? cursor) && <a href={link("/", { project, show })}>← Newest commits</a>}
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function OverviewPage({ query }: { query: Place["query"] }): VNode {
  const { project } = query;
  const lists = useAll<Page<Job>>(
    [{ state: "running", limit: 50 }, { state: "queued", limit: 10 }, { limit: 5 }].map((filter) =>
      address("/jobs", { project, ...filter }),
    ),
    onKinds("job", "progress", "project"),
  );
  const [running, queued, newest] = lists.data ?? [];
  const active = [...(running?.items ?? []), ...(queued?.items ?? [])];
  const untouched = !project && newest?.items.length === 0;
  return (
    <>
      <Heading title="Overview">
        <ProjectSelect />
      </Heading>
      {untouched ? <Welcome /> : <Changes query={query} />}
      {!untouched && (
        <Card
          title={active.length > 0 ? "Queue" : "The queue is empty; the newest jobs"}
          aside={
            <a href={link("/jobs", { project, state: queued?.next && "queued" })}>
              {queued?.next ? "More are queued" : "All jobs"}
            </a>
          }
        >
          <Loaded from={lists}>
            {() => <JobTable jobs={active.length > 0 ? active : (newest?.items ?? [])} />}
          </Loaded>
        </Card>
      )}
      <Card title="Workers and devices">
        <Fleet />
      </Card>
    </>
  );
}
