// Reviewing a change. The dialog lies outside the page, so live results cannot close it or move it.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { send } from "../api/client.ts";
import type { ChangePoint, Review } from "../api/types";
import { useDraft } from "../lib/drafts.ts";
import { caseLabel, counted } from "../lib/format.ts";
import { Store, useStore } from "../lib/store.ts";
import { useTask, WriteButton } from "./actions.tsx";
import { Field } from "./fields.tsx";
import { ChangePlace } from "./labels.tsx";
import { Failure } from "./states.tsx";

interface Subject {
  change: ChangePoint;
  state: Review["state"];
  /** For a review of the whole commit, how many series have the change's verdict there. */
  series?: number;
}

export const underReview = new Store<Subject | null>(null);

export async function sendReview({ change, state, series }: Subject, note?: string): Promise<void> {
  await send("PATCH", `/changes/${change.id}`, {
    state,
    note,
    whole_commit: series !== undefined,
    max_changes: series,
  });
}

function Dialog({ subject }: { subject: Subject }): VNode {
  const { change, state, series = 1 } = subject;
  // Until one is typed no note is sent, so that the old ones stay.
  const [{ note }, edit] = useDraft<{ note?: string }>(`review ${change.id}`, {});
  const { busy, error, start } = useTask();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const save = (event: SubmitEvent): void => {
    event.preventDefault();
    start(async () => {
      await sendReview(subject, note);
      edit(null);
      dialog.current?.close();
    });
  };
  return (
    <dialog
      ref={dialog}
      class="card"
      aria-label="Review"
      onClose={() => underReview.get() === subject && underReview.set(null)}
    >
      <form class="stack" onSubmit={save}>
        <h2>
          {series > 1
            ? `${counted(series, "series", "series")} of ${change.series.project}`
            : `${caseLabel(change.series)} ${change.series.metric}`}
        </h2>
        <Field label="Note">
          <input
            placeholder="A note, if you like"
            value={note ?? change.note ?? ""}
            onInput={(event) => edit({ note: event.currentTarget.value })}
          />
        </Field>
        <div class="row">
          <WriteButton primary busy={busy}>
            Mark {state}
          </WriteButton>
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
          <span class="muted">
            <ChangePlace change={change} />
          </span>
        </div>
        {error && <Failure>{error.message}</Failure>}
      </form>
    </dialog>
  );
}

export function ReviewDialog(): VNode | null {
  const subject = useStore(underReview);
  // The browser reports a closing late, so each opening has a dialog of its own.
  return subject && <Dialog key={subject} subject={subject} />;
}
