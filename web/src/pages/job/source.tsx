// A job's own source, around the lines that an error names.
import type { VNode } from "preact";
import type { Work } from "../../api/types";

const context = 3;

/** Errors say "FILE:LINE" for a file, and "line LINE" for the script itself. */
function complaints(error: string, file: string | null): Map<number, string[]> {
  const found = new Map<number, string[]>();
  for (const line of error.split("\n")) {
    const start =
      file === null ? line.search(/(?<=\bline )\d/) : line.indexOf(`${file}:`) + file.length + 1;
    const [, number, message] = /^(\d+)(?::\d+)?[:,]?\s*(.*)/.exec(line.slice(start)) ?? [];
    const named = file === null ? start >= 0 : line.includes(`${file}:`);
    if (named && number)
      found.set(Number(number), [...(found.get(Number(number)) ?? []), message ?? ""]);
  }
  return found;
}

function Excerpt({
  name,
  text,
  marked,
}: {
  name: string;
  text: string;
  marked: Map<number, string[]>;
}): VNode {
  const near = (number: number): boolean =>
    [...marked.keys()].some((at) => Math.abs(at - number) <= context);
  return (
    <figure class="source">
      <figcaption>{name}</figcaption>
      {text.split(/\r?\n/).map(
        (line, index) =>
          near(index + 1) && (
            <div key={index} class={marked.has(index + 1) ? "marked" : undefined}>
              <span class="line-number">{index + 1}</span>
              {line}
              {marked.get(index + 1)?.map((message) => (
                <strong key={message}>✕ {message}</strong>
              ))}
            </div>
          ),
      )}
    </figure>
  );
}

export function SourceErrors({ work, error }: { work: Work; error: string }): VNode {
  const sources = Object.entries(work.files ?? {}).map(([name, text]) => ({
    name,
    text,
    marked: complaints(error, name),
  }));
  if (work.amber)
    sources.push({ name: work.name, text: work.amber, marked: complaints(error, null) });
  return (
    <>
      {sources.map((source) => source.marked.size > 0 && <Excerpt key={source.name} {...source} />)}
    </>
  );
}
