// What the user has typed and not yet sent. It outlasts Back, signing in and a reload of the tab.
import { useState } from "preact/hooks";

const drafts = new Map<string, unknown>();
const keyOf = (name: string): string => `vkdyno.draft${location.pathname} ${name}`;

export function storedDraft(name: string): unknown {
  return drafts.get(name) ?? JSON.parse(sessionStorage.getItem(keyOf(name)) ?? "null");
}

export function discardDraft(name: string): void {
  drafts.delete(name);
  sessionStorage.removeItem(keyOf(name));
}

export function keepDraft(name: string, draft: unknown): void {
  discardDraft(name);
  drafts.set(name, draft);
  try {
    sessionStorage.setItem(keyOf(name), JSON.stringify(draft));
  } catch {
    // A draft that is too large for the browser's storage lasts until the tab is reloaded.
  }
}

/** The draft of this name, and a function that changes some of its fields, or with null resets it. */
export function useDraft<T extends object>(
  name: string,
  initial: T,
): [draft: T, change: (fields: Partial<T> | null) => void, edited: boolean] {
  const [, setEdits] = useState(0);
  const change = (fields: Partial<T> | null): void => {
    if (fields) keepDraft(name, { ...(storedDraft(name) as Partial<T> | null), ...fields });
    else discardDraft(name);
    setEdits((count) => count + 1);
  };
  const edits = storedDraft(name) as Partial<T> | null;
  return [{ ...initial, ...edits }, change, edits !== null];
}
