import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApi } from "../../api/hooks.ts";
import { useRefusal } from "../../api/session.ts";
import type { Job, JobRequest, Work } from "../../api/types";
import { discardDraft, useDraft } from "../../lib/drafts.ts";
import type { Place } from "../../lib/location.ts";
import { useTask, WriteButton } from "../../ui/actions.tsx";
import { submitJob } from "../../ui/jobs.tsx";
import { JobLink } from "../../ui/labels.tsx";
import { Card, Heading } from "../../ui/layout.tsx";
import { Failure, inFormWords, Loaded, Notice } from "../../ui/states.tsx";
import { withFiles } from "../job/page.tsx";
import { errorsOf, firstErrorLine, SourceErrors } from "../job/source.tsx";
import {
  departsFromCommit,
  draftOf,
  isEditable,
  kinds,
  mayBeSameCommit,
  requestOf,
  type Kind,
} from "./draft.ts";
import { BuiltIns, JobFields, OwnWork, type Cursor } from "./fields.tsx";
import { Files } from "./files.tsx";

const labels = {
  project: "Project",
  commit: "Commit",
  "commit.branch": "Branch",
  "commit.parent": "Parent",
  "commit.position": "Position",
  "commit.time": "Committer time",
  "commit.subject": "Subject",
  device: "Device",
  driver: "Driver",
  variant: "Variant",
  mode: "Mode",
};

const workLabels = {
  "benchmarks[0]": "Description",
  "benchmarks[0].name": "Name of its series",
  "benchmarks[0].groups": "Workgroups",
  "benchmarks[0].push": "Push constants",
  "benchmarks[0].amber": "Source",
};

const noCommitDetails = { parent: "", position: "", time: "", subject: "" };

interface Complaint {
  work: Work;
  error: string;
}

function cursorAt(complaint?: Complaint): Cursor | undefined {
  const line = complaint && firstErrorLine(complaint.work, complaint.error);
  return line ? { line } : undefined;
}

/** `name` is that of the draft. `failure` is what went wrong in the job that is being edited. */
function Form({
  name,
  earlier,
  failure,
}: {
  name: string;
  earlier: JobRequest;
  failure?: Complaint;
}): VNode {
  const original = draftOf(earlier);
  const [{ commit }] = useDraft(name, original);
  // These describe the earlier job's commit, and would put another in its place in the history.
  const details = mayBeSameCommit(commit, original.commit) ? {} : noCommitDetails;
  // Until the user ticks or clears `dirty`, it follows the edits, as it does in a checkout.
  const initial = { ...original, ...details, dirty: null as boolean | null };
  const [typed, edit, edited] = useDraft(name, initial);
  const draft = {
    ...typed,
    dirty: typed.dirty ?? (original.dirty || departsFromCommit(typed, original)),
  };
  const [complaint, setComplaint] = useState(failure);
  const [cursor, setCursor] = useState(cursorAt(failure));
  const [sending, reading] = [useTask(), useTask()];
  const refusal = useRefusal();
  const form = { draft, edit };

  const send = async (): Promise<void> => {
    setComplaint(undefined);
    if (reading.busy) throw new Error("Files: they are still being read.");
    const request = requestOf(draft);
    try {
      await submitJob(request);
    } catch (error) {
      const [work] = request.benchmarks ?? [];
      const refused = work && { work, error: (error as Error).message };
      setComplaint(refused);
      setCursor(cursorAt(refused));
      throw error;
    }
    discardDraft(name);
  };
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    sending.start(send);
  };
  const allLabels = {
    ...labels,
    ...(draft.kind === "builtin" ? { benchmarks: "Benchmarks" } : workLabels),
  };

  return (
    <form class="stack" onSubmit={submit}>
      <div class="row" role="radiogroup" aria-label="What to run">
        {Object.entries(kinds).map(([value, label]) => (
          <label key={value}>
            <input
              type="radio"
              name="kind"
              checked={draft.kind === value}
              onChange={() => edit({ kind: value as Kind })}
            />{" "}
            {label}
          </label>
        ))}
      </div>
      {draft.kind === "builtin" ? (
        <BuiltIns {...form} />
      ) : (
        <>
          <OwnWork {...form} cursor={cursor} />
          {complaint && <SourceErrors {...complaint} />}
          <Files
            attachments={draft.attachments}
            task={reading}
            onChange={(attachments) => edit({ attachments })}
          />
        </>
      )}
      <JobFields {...form} />
      {refusal && <Notice>{refusal}</Notice>}
      {sending.error && <Failure>{inFormWords(sending.error, allLabels)}</Failure>}
      <div class="row">
        <WriteButton primary busy={sending.busy}>
          Submit
        </WriteButton>
        {edited && (
          <button
            type="button"
            onClick={() => confirm("Discard what you have typed?") && edit(null)}
          >
            Start over
          </button>
        )}
      </div>
    </form>
  );
}

function Edit({ job }: { job: Job }): VNode {
  const [work] = job.request?.benchmarks ?? [];
  if (!job.request || !work || !isEditable(job.request)) {
    return (
      <Notice>
        This form holds built-ins, or one kernel of your own, so it cannot hold the work of{" "}
        <JobLink id={job.id} />. Run that again as it is, or change its files and use{" "}
        <code>vkdyno submit</code>.
      </Notice>
    );
  }
  return (
    <Form
      name={`job ${job.id}`}
      earlier={job.request}
      failure={{ work, error: errorsOf(job, work) }}
    />
  );
}

export function SubmitPage({ query: { from, project } }: { query: Place["query"] }): VNode {
  const earlier = useApi<Job>(from ? withFiles(Number(from)) : null);
  return (
    <>
      <Heading title="New job" />
      <Card>
        {from ? (
          <Loaded from={earlier}>{(job) => <Edit job={job} />}</Loaded>
        ) : (
          <Form name="job" earlier={{ project }} />
        )}
      </Card>
    </>
  );
}
