// Writes src/api/types.d.ts from a daemon's OpenAPI document, so that the type checker holds the
// dashboard to the API.
//   node tools/api-types.ts PROGRAM
import { writeFileSync } from "node:fs";
import { longForm, schemaName, type OpenApi, type Schema } from "../src/api/openapi.ts";
import { startDaemon } from "./daemon.mjs";

function typeOf(schema: Schema): string {
  if (schema.$ref) return schemaName(schema.$ref);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((name) => JSON.stringify(name)).join(" | ");
  if (schema.items) {
    const item = typeOf(schema.items);
    return schema.minItems === 2 && schema.maxItems === 2 ? `[${item}, ${item}]` : `(${item})[]`;
  }
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(
      ([name, field]) => `"${name}"${schema.required?.includes(name) ? "" : "?"}: ${typeOf(field)}`,
    );
    return `{ ${fields.join("; ")} }`;
  }
  if (schema.additionalProperties) return `Record<string, ${typeOf(schema.additionalProperties)}>`;
  return [schema.type].flat().join(" | ").replace("integer", "number");
}

const daemon = await startDaemon(process.argv[2] ?? "vkdyno", ["--no-worker"]);
const api = (await (await fetch(`${daemon.url}/openapi.json`)).json()) as OpenApi;
await daemon.stop();
const types = Object.entries(api.components.schemas).map(
  ([name, schema]) => `export type ${name} = ${typeOf(longForm(schema))};\n`,
);
writeFileSync(new URL("../src/api/types.d.ts", import.meta.url), types.join(""));
