// What a part of a page shows while it loads, when it is empty, and when it fails.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf, type Resource } from "../api/hooks.ts";

export function Failure({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="failure" role="alert">
      {children}
    </p>
  );
}

export function Empty({ children }: { children: ComponentChildren }): VNode {
  return <div class="empty">{children}</div>;
}

export function Loaded<T>({
  from,
  children,
}: {
  from: Resource<T>;
  children: (data: T) => ComponentChildren;
}): VNode {
  if (from.error) return <Failure>{from.error}</Failure>;
  if (from.data === undefined) {
    return (
      <p class="loading" role="status">
        Loading…
      </p>
    );
  }
  return (
    <div class="loaded" aria-busy={from.loading}>
      {children(from.data)}
    </div>
  );
}

/** A button whose work may take a while or fail. The work may return a word to show afterwards. */
export function Action({
  run,
  primary,
  children,
}: {
  run: () => Promise<string | void>;
  primary?: boolean;
  children: ComponentChildren;
}): VNode {
  const [state, setState] = useState<{ busy?: boolean; done?: string | void; error?: string }>({});
  const click = async (): Promise<void> => {
    if (state.busy) return;
    setState({ busy: true });
    setState(
      await run().then(
        (done) => ({ done }),
        (error: unknown) => ({ error: messageOf(error) }),
      ),
    );
  };
  return (
    <span class="action">
      <button
        type="button"
        class={primary ? "primary" : undefined}
        aria-busy={state.busy}
        onClick={click}
      >
        {children}
      </button>
      {state.done && <output>{state.done}</output>}
      {state.error && (
        <span class="failure" role="alert">
          {state.error}
        </span>
      )}
    </span>
  );
}
