import { discardDraft, keepDraft, storedDraft } from "../lib/drafts.ts";
import { queryText, type Query } from "../lib/location.ts";
import { Store } from "../lib/store.ts";
import { challenge, token } from "./token.ts";
import type { Problem } from "./types";

export interface Page<Item> {
  items: Item[];
  next?: string | null;
}

export class ApiError extends Error {
  /** Absent when no answer came. */
  readonly status?: number;
  /** The path of the request's field that is at fault. */
  readonly field?: string;

  constructor(message: string, status?: number, field?: string) {
    super(message);
    this.status = status;
    this.field = field;
  }

  /** Whether the daemon itself has refused the request, so that a repeat would be refused too. */
  get isFinal(): boolean {
    return this.status !== undefined && this.status < 500 && ![408, 429].includes(this.status);
  }
}

/** Counts this tab's changes, so that what is on show can follow them with no event from the daemon. */
export const changesSent = new Store(0);

/** The dashboard's own address, with a proxy's path and with no slash at its end. */
export function serverUrl(): string {
  return new URL(".", location.href).href.replace(/\/$/, "");
}

/** The address of a path below /api/v1. */
export function address(path: string, query: Query = {}): string {
  return `api/v1${path}${queryText(query)}`;
}

/** Gives the reply's text. Throws the daemon's own words for any reply but a success. */
export async function request(url: string, init: RequestInit = {}): Promise<string> {
  return (await open(url, init)).text().catch(noAnswer);
}

function noAnswer(): never {
  throw new ApiError("The daemon does not answer.");
}

/** The daemon always gives a cause, so a refusal that has none is a proxy's. */
function foreignRefusal(status: number): string {
  const lead = status >= 502 ? "The daemon does not answer" : "The request was refused";
  return `${lead}: a proxy gave HTTP status ${status}.`;
}

/** Likewise, for a reply that is read as it comes. */
export async function open(url: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  const secret = token.get();
  if (secret) headers.set("Authorization", `Bearer ${secret}`);
  const reply = await fetch(url, { ...init, headers }).catch(noAnswer);
  if (reply.ok) return reply;
  const problem = (await reply.json().catch(() => null)) as Problem | null;
  const cause = problem?.detail ?? foreignRefusal(reply.status);
  if (reply.status === 401 && secret === token.get()) challenge.set(cause);
  throw new ApiError(cause, reply.status, problem?.field);
}

/**
 * A request that is repeated before its final answer has come is carried out only once. Until then
 * its idempotency key is kept as a draft is, since a form that outlasts a reload can be sent again.
 */
export async function send<T>(method: string, path: string, content: unknown = {}): Promise<T> {
  const body = JSON.stringify(content);
  const identity = `${method} ${path} ${body}`;
  // A page on plain HTTP has no crypto.randomUUID.
  const key = String(storedDraft(identity) ?? crypto.getRandomValues(new Uint32Array(4)).join("-"));
  keepDraft(identity, key);
  const headers = new Headers({ "Content-Type": "application/json" });
  if (method === "POST") headers.set("Idempotency-Key", key);
  try {
    const reply = await request(address(path), { method, headers, body });
    discardDraft(identity);
    return JSON.parse(reply) as T;
  } catch (error) {
    if (error instanceof ApiError && error.isFinal) discardDraft(identity);
    throw error;
  } finally {
    changesSent.set(changesSent.get() + 1);
  }
}
