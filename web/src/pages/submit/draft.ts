// The job form's fields, and the way between them and a request. Every part of a request has a place
// in the form, so what is submitted is what is shown and nothing else.
import type { JobRequest, Work } from "../../api/types";

export const kinds = {
  builtin: "Built-in benchmarks",
  shader: "A GLSL shader",
  amber: "An Amber script",
  files: "A description with files",
};
export type Kind = keyof typeof kinds;

export type Attachments = Required<Pick<Work, "files" | "binary_files" | "stored_files">>;

const blank = {
  selectors: "quick",
  name: "kernel",
  glsl: `#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  data[i] = sin(data[i]) * 0.5 + 0.25;
}`,
  amber: "",
  groups: "",
  push: "",
  description: "",
  project: "",
  commit: "",
  branch: "",
  parent: "",
  position: "",
  time: "",
  subject: "",
  device: "",
  driver: "",
  variant: "",
  mode: "measure",
  settings: "",
};

export type TextField = keyof typeof blank;
export type Draft = typeof blank & { kind: Kind; dirty: boolean; attachments: Attachments };

type Scalar = string | number | boolean;

/** Splits at the commas that are in no brackets, since a formula or a list may hold some. */
export function splitList(text: string): string[] {
  const items = [""];
  let depth = 0;
  for (const letter of text) {
    depth += Number("([".includes(letter)) - Number(")]".includes(letter));
    if (letter === "," && depth === 0) items.push("");
    else items[items.length - 1] += letter;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}

/** What a number would not hold exactly stays text, which the daemon reads as a formula. */
function scalarOf(text: string): Scalar {
  if (text === "true" || text === "false") return text === "true";
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}

function groupsOf(text: string): Scalar[] {
  return splitList(/^[\d\s]+$/.test(text) ? text.replaceAll(/\s/g, ",") : text).map(scalarOf);
}

function pushOf(text: string): Work["push"] {
  // Blanks part entries too, as in "a=2 n=4".
  const entries = splitList(text.replaceAll(/\s+(?=[\w.[\]]+\s*=(?!=))/g, ",")).map((item) => {
    const [, name, value = ""] = /^([^=]+?)\s*=\s*(.+)$/.exec(item) ?? [];
    if (!name) throw new Error(`Push constants: “${item}” must have the form name=value.`);
    const list = /^\[(.*)\]$/.exec(value)?.[1];
    return [name, list === undefined ? scalarOf(value) : splitList(list).map(scalarOf)];
  });
  return Object.fromEntries(entries);
}

function pushText(push: Work["push"]): string {
  return Object.entries(push ?? {})
    .map(([name, value]) => {
      const list = [value].flat();
      return `${name}=${list.length === 1 ? list[0] : `[${list.join(", ")}]`}`;
    })
    .join(", ");
}

function jsonText(fields: object): string {
  return Object.keys(fields).length > 0 ? JSON.stringify(fields, null, 1) : "";
}

/** The fields that a box of JSON holds, with those that have a place of their own in the form. */
function merged<T extends object>(label: string, json: string, own: Partial<T>): T {
  let fields: unknown;
  try {
    fields = JSON.parse(json.trim() || "{}");
  } catch (cause) {
    throw new Error(`${label}: ${(cause as Error).message}`, { cause });
  }
  if (typeof fields !== "object" || fields === null || Array.isArray(fields)) {
    throw new Error(`${label}: must be a JSON object, in braces.`);
  }
  const given = Object.entries(own).filter(([, value]) => value !== undefined && value !== "");
  const twice = given.find(([name]) => name in fields);
  if (twice) throw new Error(`${label}: “${twice[0]}” is also set by another field of this form.`);
  return { ...fields, ...Object.fromEntries(given) } as T;
}

function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.keys(value).length > 0 ? value : undefined;
}

function worksOf(draft: Draft): Work[] {
  const { kind, attachments } = draft;
  if (kind === "builtin") {
    return (draft.selectors.match(/[^\s{,]+(\{[^}]*\}?)?/g) ?? []).map((name) => ({ name }));
  }
  const own = {
    name: draft.name.trim(),
    files: unlessEmpty(attachments.files),
    binary_files: unlessEmpty(attachments.binary_files),
    stored_files: unlessEmpty(attachments.stored_files),
  };
  if (kind === "amber") return [{ ...own, amber: draft.amber }];
  const work = merged<Work>("Description", draft.description, {
    ...own,
    groups: unlessEmpty(groupsOf(draft.groups)),
    push: unlessEmpty(pushOf(draft.push)),
  });
  if (kind === "files") return [work];
  const shader = work.shader ?? "shader.comp";
  if (Object.values(attachments).some((files) => shader in files)) {
    throw new Error(`Files: “${shader}” is the name of the source above. Remove the file.`);
  }
  return [{ ...work, shader, files: { ...work.files, [shader]: draft.glsl } }];
}

function commitOf(draft: Draft): JobRequest["commit"] {
  const [id, branch, parent, time, subject, position] = (
    ["commit", "branch", "parent", "time", "subject", "position"] as const
  ).map((field) => draft[field].trim() || undefined);
  if (!id) return undefined;
  if (position && !/^-?\d+$/.test(position)) throw new Error("Position: must be a whole number.");
  const dirty = draft.dirty || undefined;
  return {
    id,
    branch,
    parent,
    time,
    subject,
    dirty,
    position: position ? Number(position) : undefined,
  };
}

/** Throws an error that names the field at fault by its label. */
export function requestOf(draft: Draft): JobRequest {
  return merged<JobRequest>("Other settings", draft.settings, {
    project: draft.project.trim(),
    commit: commitOf(draft),
    device: draft.device,
    driver: draft.driver.trim(),
    variant: draft.variant.trim(),
    mode: draft.mode as JobRequest["mode"],
    benchmarks: worksOf(draft),
  });
}

function isBuiltIn({ name: _name, params: _params, ...rest }: Work): boolean {
  return Object.keys(rest).length === 0;
}

function selectorOf({ name, params }: Work): string {
  const added = Object.entries([params ?? {}].flat()[0] ?? {}).map((entry) => entry.join("="));
  if (added.length === 0) return name;
  const [, bare, present] = /^(.*)\{(.*)\}$/.exec(name) ?? [name, name];
  return `${bare}{${[present, ...added].filter(Boolean).join()}}`;
}

function workFields(work: Work): Partial<Draft> {
  const {
    name,
    amber,
    groups,
    push,
    files = {},
    binary_files = {},
    stored_files = {},
    ...rest
  } = work;
  const { [work.shader ?? ""]: text, ...others } = files;
  const glsl = work.shader?.endsWith(".spvasm") ? undefined : text;
  const attachments = { files: glsl === undefined ? files : others, binary_files, stored_files };
  if (amber) return { kind: "amber", name, amber, attachments };
  return {
    ...(glsl === undefined ? { kind: "files" } : { kind: "shader", glsl }),
    name,
    attachments,
    groups: [groups ?? []].flat().join(", "),
    push: pushText(push),
    description: jsonText(rest),
  };
}

/** The form holds any number of built-ins, or one entry of the user's own. */
export function isEditable({ benchmarks = [], base }: JobRequest): boolean {
  return (
    !base && (benchmarks.length === 1 || (benchmarks.length > 1 && benchmarks.every(isBuiltIn)))
  );
}

/** The daemon takes a commit's id in any letter case, and any unique start of it. */
export function mayBeSameCommit(typed: string, original: string): boolean {
  const [one, other] = [typed.trim().toLowerCase(), original.toLowerCase()];
  return one.startsWith(other) || other.startsWith(one);
}

const workFieldNames = ["glsl", "amber", "groups", "push", "description", "attachments"] as const;

/**
 * Whether other work would be filed under the series and commit of the job that is being edited. It
 * would take that job's place in the trend, though the commit never had such work.
 */
export function departsFromCommit(draft: Omit<Draft, "dirty">, original: Draft): boolean {
  const isKept = (field: keyof typeof draft): boolean =>
    JSON.stringify(draft[field]) === JSON.stringify(original[field]);
  return (
    original.commit !== "" &&
    draft.kind !== "builtin" &&
    mayBeSameCommit(draft.commit, original.commit) &&
    (["project", "name"] as const).every((field) => draft[field].trim() === original[field]) &&
    !workFieldNames.every(isKept)
  );
}

export function draftOf(request: JobRequest): Draft {
  const { benchmarks = [], commit, project, device, driver, variant, mode, ...settings } = request;
  const [work] = benchmarks;
  const { id, dirty = false, ...details } = commit ?? {};
  const texts = Object.entries({ project, device, driver, variant, mode, commit: id, ...details })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name, String(value)]);
  return {
    ...blank,
    kind: "builtin",
    attachments: { files: {}, binary_files: {}, stored_files: {} },
    ...Object.fromEntries(texts),
    dirty,
    settings: jsonText(settings),
    ...(work &&
      (isBuiltIn(work) ? { selectors: benchmarks.map(selectorOf).join(" ") } : workFields(work))),
  };
}
