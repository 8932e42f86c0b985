// What a tuning job found for one shape: the winner, the effect of each name, and the ranking.
import type { VNode } from "preact";
import type { RankedSetting, Tuning } from "../../api/types";
import {
  caseLabel,
  counted,
  paramsText,
  percent,
  percentRange,
  quantity,
  readableParams,
  signedPercent,
  spread,
  type Params,
} from "../../lib/format.ts";
import type { Place } from "../../lib/location.ts";
import { searchFor } from "../../lib/search.ts";
import { Bar } from "../../ui/bars.tsx";
import { UrlSearch, UrlSelect } from "../../ui/fields.tsx";
import { Badge } from "../../ui/labels.tsx";
import { Card, Facts, Table } from "../../ui/layout.tsx";
import { Failure, Notice } from "../../ui/states.tsx";
import { effectsOf } from "./figures.ts";

const references = {
  expectation: "The description's expect",
  present: "The present setting's output",
  majority: "The output that most settings give",
  none: "Nothing",
};

function Setting({ of }: { of: Params }): VNode {
  return <code class="case">{readableParams(of) || "as written"}</code>;
}

function Summary({ tuning }: { tuning: Tuning }): VNode {
  const { winner, present, gain, overall, ranking = [], tried = 0, settings = 0 } = tuning;
  const ties = ranking.slice(1).filter(({ tied }) => tied).length;
  return (
    <>
      {!winner && <Failure>There is no winner: {tuning.reason}</Failure>}
      {winner && tuning.raced === false && (
        <Notice>The job stopped early, so the winner is only the best so far.</Notice>
      )}
      <Facts
        of={{
          Winner: winner && <Setting of={winner} />,
          Ties: winner && (ties > 0 ? counted(ties, "setting") : "None"),
          Present: present && <Setting of={present} />,
          "Gain in speed":
            gain !== undefined &&
            `${signedPercent(gain)} ${tuning.gain_interval ? `(${percentRange(tuning.gain_interval)})` : ""}`,
          "Best for all shapes": overall && (
            <>
              <Setting of={overall} />, {percent(tuning.overall_loss ?? 0)} slower here
            </>
          ),
          Tried: `${tried.toLocaleString("en")} of ${counted(settings, "setting")}`,
          "Checked against": references[tuning.checked_against ?? "none"],
        }}
      />
    </>
  );
}

function Effects({ ranking }: { ranking: RankedSetting[] }): VNode | null {
  const effects = effectsOf(ranking);
  const longest = 1 + (effects[0]?.reach ?? 0);
  if (effects.length === 0) return null;
  return (
    <Card title="The effect of each parameter">
      <p class="muted">
        For each value, the time of the fastest setting that has it, against the winner's. A value
        that was seldom tried may do better than it shows here.
      </p>
      <div class="effects">
        {effects.map(({ name, values }) => (
          <section key={name} aria-label={name}>
            <h3>{name}</h3>
            <div class="bars">
              {values.map(({ value, tried, loss }) => (
                <div key={value}>
                  <code>{value}</code>
                  {loss === undefined ? (
                    <span />
                  ) : (
                    <Bar share={(1 + loss) / longest} tone={loss > 0 ? "series-7" : "series-0"} />
                  )}
                  <span class="number">
                    <strong>
                      {loss === undefined ? "all failed" : loss > 0 ? signedPercent(loss) : "best"}
                    </strong>{" "}
                    <span class="muted">({tried} tried)</span>
                  </span>
                </div>
              ))}
            </div>
          </section>
        ))}
      </div>
    </Card>
  );
}

function Ranking({ tuning, search = "" }: { tuning: Tuning; search?: string }): VNode {
  const { ranking = [], winner, present } = tuning;
  const best = winner && ranking[0]?.value;
  const matches = searchFor(search);
  const rows = ranking
    .map((setting, index) => {
      const { status = "ok", tied } = setting;
      const place = index === 0 && winner ? "winner" : tied && "tied";
      return { setting, index, word: status === "ok" ? place || "" : status };
    })
    .filter(({ setting, word }) => matches([word], setting.choice));
  return (
    <Card
      title="Ranking"
      aside={<UrlSearch name="setting" label="Filter settings" hint="BM=64 tied" />}
    >
      <Table
        titles={[">Rank", "Setting", ">Time", ">95% interval", ">Behind", ""]}
        rows={rows}
        wrapping
      >
        {({
          setting: { choice, value, interval, reason, same_as: twin, statistics = {} },
          index,
          word,
        }) => (
          <tr key={index}>
            <td class="number">{!reason && index + 1}</td>
            <td>
              <Setting of={choice} />
              <div class="reason">
                {[
                  reason,
                  twin && `The same code as ${readableParams(twin)}`,
                  readableParams(statistics),
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </div>
            </td>
            <td class="number">{value !== undefined && quantity(value, "s")}</td>
            <td class="number">{spread(value ?? 0, ...(interval ?? []))}</td>
            <td class="number">{index > 0 && best && value && signedPercent(value / best - 1)}</td>
            <td>
              {word && <Badge word={word} />}{" "}
              {present && paramsText(present) === paramsText(choice) && <Badge word="present" />}
            </td>
          </tr>
        )}
      </Table>
    </Card>
  );
}

export function TuningView({
  shapes,
  query,
}: {
  shapes: Tuning[];
  query: Place["query"];
}): VNode | null {
  const tuning = shapes[Number(query.shape ?? 0)] ?? shapes[0];
  if (!tuning) return null;
  const isOneKernel = shapes.every(({ benchmark }) => benchmark === tuning.benchmark);
  const nameOf = (shape: Tuning): string =>
    isOneKernel ? readableParams(shape.params) : caseLabel(shape);
  const choice = shapes.length > 1 && (
    <UrlSelect
      name="shape"
      label="Shape"
      choices={shapes.map((shape, index) => [
        String(index),
        `${nameOf(shape)}${shape.winner ? "" : ", no winner"}`,
      ])}
    />
  );
  return (
    <>
      <Card title={`Tuning of ${caseLabel(tuning)}`} aside={choice}>
        <Summary tuning={tuning} />
      </Card>
      {tuning.winner && <Effects ranking={tuning.ranking ?? []} />}
      <Ranking tuning={tuning} search={query.setting} />
    </>
  );
}
