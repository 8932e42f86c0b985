// Change points, and what can be done about one.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { send } from "../api/client.ts";
import type { Bisection, ChangePoint, Review } from "../api/types";
import { percentRange, quantity, signedPercent } from "../lib/format.ts";
import { go, link } from "../lib/location.ts";
import { Action } from "./states.tsx";

export function compareLink(change: ChangePoint): string {
  const { project, device_id: device } = change.series;
  return change.commit && change.previous_commit
    ? link("/compare", { project, base: change.previous_commit, head: change.commit, device })
    : link("/compare", { project, base: `job:${change.previous_job}`, head: `job:${change.job}` });
}

/** Three cells: the levels, the change, and its interval. */
export function ChangeCells({ change }: { change: ChangePoint }): VNode {
  const { unit } = change.series;
  const failed = typeof change.after !== "number";
  return (
    <>
      <td class="number">
        {quantity(change.before, unit)} → {failed ? "no value" : quantity(change.after ?? 0, unit)}
      </td>
      <td class="number">
        <strong>{typeof change.change === "number" && signedPercent(change.change)}</strong>
      </td>
      <td class={failed ? "reason" : "number muted"}>
        {change.reason ?? percentRange(change.interval)}
      </td>
    </>
  );
}

export function ChangeActions({
  change,
  wholeCommit,
}: {
  change: ChangePoint;
  wholeCommit?: boolean;
}): VNode {
  const [state, setState] = useState<Review["state"] | null>(null);
  // Until one is typed no note is sent, so that the old one stays.
  const [note, setNote] = useState<string>();
  const review = async (body: Review): Promise<void> => {
    await send("PATCH", `/changes/${change.id}`, { ...body, whole_commit: wholeCommit });
    setState(null);
  };
  const bisect = async (): Promise<void> => {
    const { id } = await send<Bisection>("POST", "/bisections", { change: change.id });
    go(`/bisections/${id}`);
  };

  if (state) {
    return (
      <span class="row">
        <input
          aria-label="Note"
          placeholder="A note, if you like"
          value={note ?? change.note}
          ref={(input) => input?.focus()}
          onInput={(event) => setNote(event.currentTarget.value)}
        />
        <Action primary run={() => review({ state, note })}>
          Mark {state}
        </Action>
        <button type="button" onClick={() => setState(null)}>
          Back
        </button>
      </span>
    );
  }
  return (
    <span class="row">
      <a class="button" href={compareLink(change)}>
        Compare
      </a>
      {change.commit && <Action run={bisect}>Bisect</Action>}
      {change.state === "open" ? (
        <>
          <button type="button" onClick={() => setState("acknowledged")}>
            Acknowledge
          </button>
          <button type="button" onClick={() => setState("dismissed")}>
            Dismiss
          </button>
        </>
      ) : (
        <Action run={() => review({ state: "open" })}>Reopen</Action>
      )}
    </span>
  );
}
