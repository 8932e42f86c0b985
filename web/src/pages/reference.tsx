// The API reference, drawn from the daemon's OpenAPI document.
import { Fragment, type ComponentChildren, type VNode } from "preact";
import { useEffect } from "preact/hooks";
import { useApi } from "../api/hooks.ts";
import {
  longForm,
  schemaName,
  type Content,
  type OpenApi,
  type Operation,
  type Schema,
} from "../api/openapi.ts";
import { link, type Place } from "../lib/location.ts";
import { Card, Facts, Heading, Table } from "../ui/layout.tsx";
import { Loaded } from "../ui/states.tsx";

interface Member {
  name: string;
  required?: boolean;
  description?: string;
  schema: Schema;
}

function TypeName({ of }: { of: Schema }): VNode {
  if (of.$ref) return <a href={link("/api", { at: schemaName(of.$ref) })}>{schemaName(of.$ref)}</a>;
  if (of.anyOf) {
    return (
      <>
        {of.anyOf.map((choice, index) => (
          <Fragment key={index}>
            {index > 0 && " or "}
            <TypeName of={choice} />
          </Fragment>
        ))}
      </>
    );
  }
  const inner = of.items ?? (of.additionalProperties || of.properties?.items?.items);
  if (!inner) return <>{of.enum?.join(" | ") ?? of.format ?? [of.type].flat().join(" or ")}</>;
  return (
    <>
      {of.items ? "list" : of.properties ? "page" : "map"} of <TypeName of={inner} />
    </>
  );
}

/** Text between backticks is code. */
function Prose({ text = "" }: { text?: string }): VNode {
  return (
    <>
      {text
        .split("`")
        .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}
    </>
  );
}

function limits({ default: initial, minimum, maximum }: Schema): string {
  const notes = [];
  if (initial) notes.push(`Default ${JSON.stringify(initial)}.`);
  if (minimum !== undefined && maximum !== undefined && maximum < 2 ** 31 - 1)
    notes.push(`From ${minimum} to ${maximum}.`);
  return notes.join(" ");
}

function Members({ title, members }: { title: string; members: Member[] }): VNode {
  return (
    <Table
      titles={[title, "Type", "Meaning"]}
      rows={members.toSorted((a, b) => Number(b.required ?? false) - Number(a.required ?? false))}
    >
      {({ name, required, description, schema }) => (
        <tr key={name}>
          <td class="nowrap">
            <code>{name}</code> {required && <span class="muted">required</span>}
          </td>
          <td>
            <TypeName of={schema} />
          </td>
          <td>
            <Prose text={description} /> <span class="muted">{limits(schema)}</span>
          </td>
        </tr>
      )}
    </Table>
  );
}

function bodies(message?: Content): ComponentChildren {
  return (
    message?.content &&
    Object.entries(message.content).map(([type, { schema }], index) => (
      <Fragment key={type}>
        {index > 0 && ", or "}
        {schema ? <TypeName of={schema} /> : <code>{type}</code>}
      </Fragment>
    ))
  );
}

function Route({
  method,
  path,
  operation,
  open,
}: {
  method: string;
  path: string;
  operation: Operation;
  open: boolean;
}): VNode {
  const [status, reply] =
    Object.entries(operation.responses).find(([code]) => code !== "default") ?? [];
  const members = operation.parameters.filter((parameter) => parameter.in !== "path");
  return (
    <details id={operation.operationId} open={open}>
      <summary>
        <code class="route">
          <b>{method.toUpperCase()}</b> {path}
        </code>{" "}
        <Prose text={operation.summary} />
      </summary>
      {operation.description && (
        <p>
          <Prose text={operation.description} />
        </p>
      )}
      <Facts
        of={{
          Body: bodies(operation.requestBody),
          [`Reply ${status}`]: bodies(reply),
          Errors: bodies(operation.responses.default),
          Link: <a href={link("/api", { at: operation.operationId })}>{operation.operationId}</a>,
        }}
      />
      {members.length > 0 && <Members title="Parameter" members={members} />}
    </details>
  );
}

function Type({ name, schema, open }: { name: string; schema: Schema; open: boolean }): VNode {
  const { properties = {}, required = [] } = longForm(schema);
  const members = Object.entries(properties).map(([field, of]) => ({
    name: field,
    required: required.includes(field),
    description: of.description,
    schema: of,
  }));
  return (
    <details id={name} open={open}>
      <summary>
        <code class="route">{name}</code>{" "}
        <span class="muted">
          {schema.anyOf && "A request may give just its name or id, as a string."}
        </span>
      </summary>
      <Members title="Field" members={members} />
    </details>
  );
}

export function ReferencePage({ query: { at } }: { query: Place["query"] }): VNode {
  const api = useApi<OpenApi>("openapi.json");
  useEffect(
    () => document.getElementById(at ?? "")?.scrollIntoView({ block: "center" }),
    [at, api.data],
  );
  return (
    <>
      <Heading title="API">
        <a href="openapi.json">openapi.json</a>
      </Heading>
      <Loaded from={api}>
        {({ paths, components }) => (
          <>
            <Card title="Routes">
              {Object.entries(paths).flatMap(([path, methods]) =>
                Object.entries(methods).map(([method, operation]) => (
                  <Route
                    key={operation.operationId}
                    method={method}
                    path={path}
                    operation={operation}
                    open={at === operation.operationId}
                  />
                )),
              )}
            </Card>
            <Card title="Types">
              {Object.entries(components.schemas).map(([name, schema]) => (
                <Type key={name} name={name} schema={schema} open={at === name} />
              ))}
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}
