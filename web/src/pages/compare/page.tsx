import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { address, type Page } from "../../api/client.ts";
import { useApi } from "../../api/hooks.ts";
import { Projects } from "../../api/projects.ts";
import type { Comparison, Job } from "../../api/types";
import { amend, link, type Place, type Query } from "../../lib/location.ts";
import { DeviceSelect, Field, submitted, Suggesting, UrlSelect } from "../../ui/fields.tsx";
import { CommitLink, JobLink } from "../../ui/labels.tsx";
import { Heading } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { ComparisonView } from "./view.tsx";

function jobIn(side: string): number | undefined {
  return Number(/^job[: ]*(\d+)$/.exec(side)?.[1]) || undefined;
}

function sourceOf(project: string | undefined, query: Place["query"]): Query {
  const { base = "", head = "", device, threshold, across } = query;
  const percentage = Number(threshold?.replace("%", "").replace(",", "."));
  return {
    device,
    // What is not a number goes as typed, for the daemon to say what is wrong with it.
    threshold: threshold && (Number.isNaN(percentage) ? threshold : percentage / 100),
    ...(jobIn(base)
      ? { base_job: jobIn(base), across_devices: Boolean(across) }
      : { project, base }),
    ...(jobIn(head) ? { head_job: jobIn(head) } : { project, head }),
  };
}

function Side({ side, project }: { side: string; project?: string }): VNode {
  return jobIn(side) ? <JobLink id={jobIn(side)} /> : <CommitLink id={side} project={project} />;
}

export function ComparePage({ query }: { query: Place["query"] }): VNode {
  const { base, head, threshold, across } = query;
  const projects = useContext(Projects);
  const project = query.project ?? projects[0]?.name;
  const source = sourceOf(project, query);
  const ready = base && head && (project || jobIn(base));
  const comparison = useApi<Comparison>(ready ? address("/compare", source) : null);
  const jobs =
    useApi<Page<Job>>(project ? address("/jobs", { project, limit: 50 }) : null).data?.items ?? [];
  const recent = [...new Set(jobs.map((job) => job.commit?.id ?? `job:${job.id}`))];

  return (
    <>
      <Heading title="Compare">
        {ready && (
          <span class="grow">
            <Side side={base} project={project} /> → <Side side={head} project={project} /> ·{" "}
            <a href={link("/compare", { ...query, base: head, head: base })}>swap</a>
          </span>
        )}
      </Heading>
      <form
        class="filters"
        key={[base, head, threshold].join()}
        onSubmit={(event) => amend({ across: "", project, ...submitted(event) })}
      >
        <UrlSelect
          name="project"
          label="Project"
          choices={projects.map(({ name }) => [name, name])}
        />
        <Field label="Base" wide>
          <Suggesting
            name="base"
            defaultValue={base}
            placeholder="A commit, or job:12"
            required
            suggestions={recent}
          />
        </Field>
        <Field label="Head" wide>
          <Suggesting
            name="head"
            defaultValue={head}
            placeholder="A commit, or job:15"
            required
            suggestions={recent}
          />
        </Field>
        <DeviceSelect />
        <Field label="Threshold, %">
          <input
            name="threshold"
            defaultValue={threshold}
            placeholder="1"
            size={6}
            inputMode="decimal"
          />
        </Field>
        {jobIn(base ?? "") && (
          <label>
            <input name="across" type="checkbox" defaultChecked={Boolean(across)} /> Across devices
          </label>
        )}
        <button class="primary">Compare</button>
      </form>
      {ready ? (
        <Loaded from={comparison}>
          {(loaded) => <ComparisonView comparison={loaded} source={source} />}
        </Loaded>
      ) : (
        <Empty>
          Name two commits or two jobs, or pick two points on a{" "}
          <a href={link("/trend", { project })}>trend</a>.
        </Empty>
      )}
    </>
  );
}
