// The shaders of a corpus or a folder that a change helped and hurt most, for one statistic at a time.
import type { VNode } from "preact";
import type { ComparisonRow, ShaderGroup } from "../../api/types";
import { counted, quantity, signedPercent } from "../../lib/format.ts";
import { place } from "../../lib/location.ts";
import { useStore } from "../../lib/store.ts";
import { UrlSelect } from "../../ui/fields.tsx";
import { Card, Table } from "../../ui/layout.tsx";

function Shaders({
  word,
  group,
  unit,
}: {
  word: string;
  group: ShaderGroup;
  unit?: string;
}): VNode {
  const { count, most = [] } = group;
  return (
    <section aria-label={word}>
      <h3>
        {counted(count, "shader")} {word}
        {count > most.length && <span class="muted">; the first {most.length}</span>}
      </h3>
      {count > 0 && (
        <Table titles={["Shader", ">Base → head", ">Change"]} rows={most} wrapping>
          {({ name, base, head }) => (
            <tr key={name}>
              <td class="case params">{name}</td>
              <td class="number">
                {quantity(base, unit)} → {quantity(head, unit)}
              </td>
              <td class="number">
                <strong>{base === 0 ? "from 0" : signedPercent(head / base - 1)}</strong>
              </td>
            </tr>
          )}
        </Table>
      )}
    </section>
  );
}

function nameOf({ benchmark, metric, series }: ComparisonRow): string {
  return String(series ?? `${benchmark} ${metric}`);
}

/** A folder's sum has the name "total", which adds nothing here. */
function labelOf({ benchmark, metric }: ComparisonRow): string {
  return benchmark === "total" ? metric : `${metric} of ${benchmark}`;
}

export function Corpus({ rows }: { rows: ComparisonRow[] }): VNode | null {
  const { statistic } = useStore(place).query;
  const totals = rows.filter(({ shaders }) => shaders && shaders.helped.count + shaders.hurt.count);
  const row = totals.find((total) => nameOf(total) === statistic) ?? totals[0];
  if (!row?.shaders) return null;
  return (
    <Card
      title="Most helped and hurt shaders"
      aside={
        <UrlSelect
          name="statistic"
          label="Statistic"
          choices={totals.map((total) => [nameOf(total), labelOf(total)])}
        />
      }
    >
      <div class="columns">
        <Shaders word="helped" group={row.shaders.helped} unit={row.unit} />
        <Shaders word="hurt" group={row.shaders.hurt} unit={row.unit} />
      </div>
    </Card>
  );
}
