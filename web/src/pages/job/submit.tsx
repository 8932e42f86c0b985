import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { address, type Page } from "../../api/client.ts";
import { messageOf, useApi } from "../../api/hooks.ts";
import { Projects } from "../../api/projects.ts";
import type { Benchmark, Job, JobRequest, Work } from "../../api/types";
import type { Place } from "../../lib/location.ts";
import { Field, Options, submitted, Suggesting, useDeviceChoices } from "../../ui/fields.tsx";
import { submitJob } from "../../ui/jobs.tsx";
import { Card, Heading } from "../../ui/layout.tsx";
import { Failure, Loaded } from "../../ui/states.tsx";
import { withFiles } from "./page.tsx";
import { SourceErrors } from "./source.tsx";

const kinds = { builtin: "Built-in benchmarks", shader: "A GLSL shader", amber: "An Amber script" };
type Kind = keyof typeof kinds;

const exampleShader = `#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  data[i] = sin(data[i]) * 0.5 + 0.25;
}`;

function kindOf(work?: Work): Kind {
  if (work?.amber) return "amber";
  return work?.shader ? "shader" : "builtin";
}

/** `earlier` is the work that is being edited, whose other fields stay. */
function worksOf(kind: Kind, form: Record<string, string>, source: string, earlier?: Work): Work[] {
  const { name = "", selectors = "", groups } = form;
  const kept = kind === kindOf(earlier) ? earlier : undefined;
  if (kind === "builtin") {
    const names = selectors.match(/[^\s{,]+(\{[^}]*\}?)?/g) ?? [];
    return names.map((selector) => (selector === kept?.name ? kept : { name: selector }));
  }
  if (kind === "amber") return [{ ...kept, name, amber: source }];
  const shader = kept?.shader ?? "shader.comp";
  const sizes = groups ? { groups: groups.split(/[\s,]+/), invocations: undefined } : {};
  return [{ ...kept, name, shader, files: { ...kept?.files, [shader]: source }, ...sizes }];
}

function WorkFields({ kind, earlier }: { kind: Kind; earlier?: Work }): VNode {
  const benchmarks = useApi<Page<Benchmark>>(address("/benchmarks")).data?.items ?? [];
  if (kind === "builtin") {
    const names = [
      ...new Set(benchmarks.flatMap(({ suites }) => suites)),
      ...benchmarks.map(({ name }) => name),
    ];
    return (
      <Field label="Suites, globs or names, such as: quick alu/* memory/latency{bytes=4KiB,1MiB}">
        <Suggesting
          name="selectors"
          defaultValue={earlier?.name ?? "quick"}
          required
          suggestions={names}
        />
      </Field>
    );
  }
  const source =
    kind === "amber" ? earlier?.amber : (earlier?.files?.[earlier.shader ?? ""] ?? exampleShader);
  return (
    <>
      <div class="filters">
        <Field label="Name of its series" wide>
          <input
            name="name"
            defaultValue={earlier?.name ?? (kind === "amber" ? "script" : "kernel")}
            required
          />
        </Field>
        {kind === "shader" && (
          <Field label="Workgroups in x, y, z">
            <input
              name="groups"
              defaultValue={[earlier?.groups ?? []].flat().join(", ")}
              placeholder="Default"
            />
          </Field>
        )}
      </div>
      <Field label="Source">
        <textarea
          name="source"
          rows={16}
          defaultValue={source}
          placeholder="#!amber"
          required
          spellcheck={false}
          wrap="off"
        />
      </Field>
    </>
  );
}

function Form({ earlier }: { earlier: JobRequest }): VNode {
  const work = earlier.benchmarks?.[0];
  const [kind, setKind] = useState(kindOf(work));
  const [mode, setMode] = useState<string>(earlier.mode ?? "measure");
  const [refusal, setRefusal] = useState<{ error: string; work?: Work } | null>(null);
  const projects = useContext(Projects).map(({ name }) => name);
  const devices = useDeviceChoices();

  const submit = async (event: SubmitEvent): Promise<void> => {
    const form = submitted(event);
    // Untrimmed, so that errors name the lines as they were typed.
    const source = String(new FormData(event.currentTarget as HTMLFormElement).get("source"));
    const benchmarks = worksOf(kind, form, source, work);
    const { project, commit, device, driver, variant } = form;
    const { aside, require, priority, precision, budget_s, rounds } = earlier;
    await submitJob({
      project: project || null,
      commit: commit || null,
      device,
      driver,
      variant,
      mode,
      aside,
      require,
      priority,
      ...(mode === (earlier.mode ?? "measure") && { precision, budget_s, rounds }),
      benchmarks,
    }).catch((error: unknown) => setRefusal({ error: messageOf(error), work: benchmarks[0] }));
  };

  return (
    <form class="stack" onSubmit={submit}>
      <div class="row" role="radiogroup" aria-label="What to run">
        {Object.entries(kinds).map(([value, label]) => (
          <label key={value}>
            <input
              type="radio"
              name="kind"
              checked={kind === value}
              onChange={() => setKind(value as Kind)}
            />{" "}
            {label}
          </label>
        ))}
      </div>
      <WorkFields key={kind} kind={kind} earlier={kind === kindOf(work) ? work : undefined} />
      <div class="filters">
        <Field label="Project">
          <Suggesting
            name="project"
            defaultValue={earlier.project}
            placeholder="default"
            suggestions={projects}
          />
        </Field>
        <Field label="Commit">
          <input name="commit" placeholder="None" spellcheck={false} />
        </Field>
        <Field label="Device">
          <select name="device">
            <Options
              of={[[earlier.device ?? "", earlier.device ?? "The best there is"], ...devices]}
            />
          </select>
        </Field>
        <Field label="Driver">
          <input name="driver" defaultValue={earlier.driver} placeholder="The system's" />
        </Field>
        <Field label="Variant">
          <input name="variant" defaultValue={earlier.variant} placeholder="None" />
        </Field>
        <Field label="Mode">
          <select name="mode" value={mode} onChange={(event) => setMode(event.currentTarget.value)}>
            <Options
              of={[
                ["measure", "Measure"],
                ["check", "Check the output only"],
                ["compile", "Compile only"],
              ]}
            />
          </select>
        </Field>
        <button class="primary">Submit</button>
      </div>
      {refusal && <Failure>{refusal.error}</Failure>}
      {refusal?.work && <SourceErrors work={refusal.work} error={refusal.error} />}
    </form>
  );
}

export function SubmitPage({ query: { from, project } }: { query: Place["query"] }): VNode {
  const earlier = useApi<Job>(from ? withFiles(Number(from)) : null);
  return (
    <>
      <Heading title="New job" />
      <Card>
        {from ? (
          <Loaded from={earlier}>{(job) => <Form earlier={job.request ?? {}} />}</Loaded>
        ) : (
          <Form earlier={{ project }} />
        )}
      </Card>
    </>
  );
}
