import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { address, request } from "../../api/client.ts";
import { onResults, useApi } from "../../api/hooks.ts";
import { useDeviceName } from "../../api/session.ts";
import type { Comparison, Unmatched } from "../../api/types";
import { counted, percent, percentRange, signedPercent } from "../../lib/format.ts";
import { place, type Query } from "../../lib/location.ts";
import { useStore } from "../../lib/store.ts";
import { Action, copyText } from "../../ui/actions.tsx";
import { UrlSearch, UrlSelect, type Choice } from "../../ui/fields.tsx";
import { Badge, CaseName } from "../../ui/labels.tsx";
import { Card, Facts, Table } from "../../ui/layout.tsx";
import { Empty, Loaded, Notice } from "../../ui/states.tsx";
import { Corpus } from "./corpus.tsx";
import { Forest } from "./forest.tsx";
import { Settle } from "./settle.tsx";

const verdicts = ["different", "regressed", "inconclusive", "improved", "same"] as const;
const findings = {
  different: "The two sides write different outputs.",
  regressed: "The head has regressed.",
  inconclusive: "The measurements do not settle it.",
  improved: "The head has improved.",
  same: "Nothing has changed by more than the threshold.",
};
const formats = { ministat: "ministat", "shader-db": "shader-db", markdown: "Markdown" };

/** ministat and shader-db have tests of their own, which know nothing of drift or of other rows. */
function verdictLine({ verdict, counts }: Comparison, filtered: boolean): string {
  const tally = verdicts.flatMap((word) => (counts[word] ? `${counts[word]} ${word}` : []));
  return `\nVerdict${filtered ? " of all rows" : ""}: ${verdict} (${tally.join(", ")})\n`;
}

function Reports({
  comparison,
  query,
  reload,
}: {
  comparison: Comparison;
  query: Query;
  reload: () => void;
}): VNode {
  const [copied, setCopied] = useState<{ text: string; of: string }>();
  // A text goes as soon as the page's filter or figures are no longer those that it came from.
  const version = JSON.stringify([
    query,
    comparison.counts,
    comparison.summary,
    comparison.rows[0],
  ]);
  const copy = async (format: string): Promise<string> => {
    const fetch = (as: string): Promise<string> =>
      request(address("/compare", { ...query, format: as }));
    const [report, json] = await Promise.all([fetch(format), fetch("json")]);
    const present = JSON.parse(json) as Comparison;
    if (JSON.stringify(present.counts) !== JSON.stringify(comparison.counts)) {
      reload();
      throw new Error("New results have changed the comparison. Copy it again.");
    }
    const ending =
      format === "markdown" ? "" : verdictLine(present, !!(query.search ?? query.verdict));
    setCopied({ text: report + ending, of: version });
    return copyText(report + ending);
  };
  return (
    <>
      <p class="row" key={version}>
        {Object.entries(formats).map(([format, name]) => (
          <Action key={format} readOnly run={() => copy(format)}>
            Copy {name}
          </Action>
        ))}
      </p>
      {copied?.of === version && <pre class="report">{copied.text}</pre>}
    </>
  );
}

function Missing({ rows }: { rows: Unmatched[] }): VNode {
  const nameOf = useDeviceName();
  return (
    <Card title={`${counted(rows.length, "series", "series")} not compared`}>
      <Table titles={["Benchmark", "Metric", "Device", "Why"]} rows={rows} wrapping>
        {(row, index) => (
          <tr key={index}>
            <td>
              <CaseName of={row} series={row.series} />
            </td>
            <td>{row.metric}</td>
            <td>{nameOf(row)}</td>
            <td class="reason">{row.reason}</td>
          </tr>
        )}
      </Table>
    </Card>
  );
}

function Findings({ comparison, source }: { comparison: Comparison; source: Query }): VNode {
  const { verdict, suspected, counts, rows, summary = [], missing = [] } = comparison;
  const means = summary
    .toSorted((a, b) => Math.abs(b.change) - Math.abs(a.change))
    .slice(0, 6)
    .map((mean) => [
      `Geometric mean of ${mean.metric}`,
      `${signedPercent(mean.change)} ${mean.interval ? `(${percentRange(mean.interval)})` : ""}`,
    ]);
  return (
    <>
      <p class="row lead">
        <strong>
          {findings[verdict]}
          {verdict === "inconclusive" && suspected && " A regression is suspected."}
        </strong>
        {verdicts.map(
          (word) =>
            (counts[word] ?? 0) > 0 && <Badge key={word} word={word} count={counts[word]} />,
        )}
        {missing.length > 0 && <Badge word="not compared" count={missing.length} />}
      </p>
      <Facts of={Object.fromEntries(means)} />
      {comparison.notes?.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {!source.job && <Settle open={rows.filter((row) => row.can_settle).length} source={source} />}
    </>
  );
}

/** `source` is the query of /compare that gave the comparison, and `reload` fetches that again. */
export function ComparisonView({
  comparison,
  source,
  reload,
}: {
  comparison: Comparison;
  source: Query;
  reload: () => void;
}): VNode {
  const { verdict, filter: search, picked } = useStore(place).query;
  // The daemon filters the rows, so that a copied text has just those that the page shows.
  const query = { ...source, search, verdict };
  const isFiltered = Boolean(search ?? verdict);
  const filtered = useApi<Comparison>(isFiltered ? address("/compare", query) : null, onResults);
  const shown = isFiltered
    ? { ...filtered, previous: filtered.previous ?? comparison }
    : { data: comparison, reload };
  const { threshold = 0 } = comparison;
  const missing = shown.data?.missing ?? [];
  const reloadBoth = (): void => {
    reload();
    filtered.reload();
  };

  return (
    <>
      <Card>
        <Findings comparison={comparison} source={source} />
        <Reports comparison={comparison} query={query} reload={reloadBoth} />
      </Card>
      <Corpus rows={comparison.rows} />
      <Card>
        <div class="filters">
          <UrlSearch name="filter" label="Filter rows" hint="fma f32, a metric or a device" />
          <UrlSelect
            name="verdict"
            label="Verdict"
            choices={[["", "Any verdict"], ...verdicts.map((word): Choice => [word, word])]}
          />
          <span class="muted">
            Worst first, with 95% intervals. The shaded band is the threshold, ±{percent(threshold)}
            .
          </span>
        </div>
        <Loaded from={shown} keep>
          {({ rows }) =>
            rows.length === 0 ? (
              <Empty>No row matches.</Empty>
            ) : (
              <Forest rows={rows} threshold={threshold} source={source} picked={picked} />
            )
          }
        </Loaded>
      </Card>
      {missing.length > 0 && <Missing rows={missing} />}
    </>
  );
}
