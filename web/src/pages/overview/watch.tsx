// An empty list of regressions is good news only if something is watched and no step is still on its
// way into the list. This part checks both before it says that all is well.
import type { VNode } from "preact";
import { address, type Page } from "../../api/client.ts";
import { onKinds, onResults, useApi, type Watch as Filter } from "../../api/hooks.ts";
import type { ChangeGroup, Comparison, Job, Point, Project, Trend } from "../../api/types";
import { link } from "../../lib/location.ts";
import { CommitLink, JobLink } from "../../ui/labels.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";

interface Props {
  project: Project;
  /** The list of open regressions is empty. */
  clear: boolean;
}

function onResultsOf(project: string): Filter {
  return (event) => event.project === project && (onResults(event) || event.kind === "changes");
}

function AllClear({ project, clear }: Props): VNode | null {
  return clear ? <p class="calm">{project.name}: No regression is open.</p> : null;
}

/** One job at one commit is too little for a change point, but enough for a comparison. */
function NewestCommit({ commit, ...props }: Props & { commit: string }): VNode {
  const project = props.project.name;
  const watch = onResultsOf(project);
  const comparison = useApi<Comparison>(
    address("/compare", { project, head: commit, verdict: "regressed" }),
    watch,
  );
  // A row with no head is a benchmark that broke, which is listed at once, at the commit that broke it.
  const worrying =
    comparison.data?.suspected ?? comparison.data?.rows.some(({ head }) => head !== null);
  const listed = useApi<Page<ChangeGroup>>(
    worrying ? address("/changes", { project, commit, verdict: "regressed", per_commit: 1 }) : null,
    watch,
  );
  // A project's first commit, or its first of a new benchmark, has nothing to be compared with.
  if ([400, 404].includes(comparison.error?.status ?? 0)) return <AllClear {...props} />;
  if (!worrying) return <Loaded from={comparison}>{() => <AllClear {...props} />}</Loaded>;
  const settledBy = comparison.data?.rows.find((row) => row.settled_by)?.settled_by;
  return (
    <Loaded from={listed}>
      {({ items }) =>
        items.length > 0 ? (
          <AllClear {...props} />
        ) : (
          <Notice>
            {project}: The newest commit, <CommitLink id={commit} project={project} />, looks worse
            than the one before,{" "}
            {settledBy ? (
              <>
                as <JobLink id={settledBy} /> has confirmed.
              </>
            ) : (
              "which awaits confirmation by later results."
            )}{" "}
            <a href={link("/compare", { project, head: commit })}>See the comparison</a>
          </Notice>
        )
      }
    </Loaded>
  );
}

const newestFirst = (a: Point, b: Point): number => (b.rank ?? 0) - (a.rank ?? 0);

/** A first sample of the series nearly always has results. Only if it has none are all read. */
function MainBranch({ limit = 200, ...props }: Props & { limit?: number }): VNode {
  const { name: project, main_branch: main } = props.project;
  const trends = useApi<Page<Trend>>(address("/trends", { project, limit }), onResultsOf(project));
  return (
    <Loaded from={trends}>
      {({ items, next }) => {
        const points = items.flatMap((trend) => trend.points);
        if (points.length === 0 && next && limit < 10_000) {
          return <MainBranch {...props} limit={10_000} />;
        }
        if (points.length === 0) {
          return (
            <Notice>
              {project}: No value is on the main branch, “{main}”, so nothing is watched for
              regressions.
            </Notice>
          );
        }
        const commit = points.filter((point) => point.commit).toSorted(newestFirst)[0]?.commit;
        return commit ? <NewestCommit commit={commit} {...props} /> : <AllClear {...props} />;
      }}
    </Loaded>
  );
}

export function Watch({ project, clear }: Props): VNode {
  // The daemon queues a confirmation as the suspect job ends, so it is among the newest.
  const jobs = useApi<Page<Job>>(
    address("/jobs", { project: project.name, limit: 100 }),
    (event) => event.project === project.name && onKinds("job")(event),
  );
  return (
    <Loaded from={jobs}>
      {({ items }) => {
        const pending = items.filter((job) => job.labels?.confirms && !job.finished_at);
        if (pending.length === 0) return <MainBranch project={project} clear={clear} />;
        return pending.map(({ id, labels }) => (
          <Notice key={id}>
            {project.name}: <JobLink id={Number(labels?.confirms)} /> looks like a regression, which
            awaits confirmation by <JobLink id={id} />.
          </Notice>
        ));
      }}
    </Loaded>
  );
}
