import { queryText, type Query } from "../lib/location.ts";
import { Store } from "../lib/store.ts";
import type { Problem } from "./types";

export interface Page<Item> {
  items: Item[];
  next?: string | null;
}

const tokenKey = "vkdyno.token";

export const token = new Store(sessionStorage.getItem(tokenKey) ?? localStorage.getItem(tokenKey));

/** The daemon's words when it last asked for a token; null while it has not. */
export const challenge = new Store<string | null>(null);

export function signIn(secret: string | null, remember = false): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(tokenKey);
  if (secret) (remember ? localStorage : sessionStorage).setItem(tokenKey, secret);
  challenge.set(null);
  token.set(secret);
}

/** The address of a path below /api/v1. */
export function address(path: string, query: Query = {}): string {
  return `api/v1${path}${queryText(query)}`;
}

/** Throws the daemon's own words for any reply but a success. */
export async function request(url: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (token.get()) headers.set("Authorization", `Bearer ${token.get()}`);
  const reply = await fetch(url, { ...init, headers }).catch((cause: unknown) => {
    throw new Error("The daemon does not answer.", { cause });
  });
  if (reply.ok) return reply;
  const problem = (await reply.json().catch(() => null)) as Problem | null;
  const cause = problem?.detail ?? `HTTP status ${reply.status}`;
  if (reply.status === 401) challenge.set(cause);
  throw new Error(cause);
}

export async function send<T>(method: string, path: string, body: unknown = {}): Promise<T> {
  const reply = await request(address(path), {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  return (await reply.json()) as T;
}
