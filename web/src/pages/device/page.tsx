// A portrait of one GPU, from the newest results of the built-ins.
import type { VNode } from "preact";
import { address, type Page } from "../../api/client.ts";
import { onKinds, onResults, useApi } from "../../api/hooks.ts";
import type { Device, Trend } from "../../api/types";
import { binarySize } from "../../lib/format.ts";
import { link, type Place } from "../../lib/location.ts";
import { ProjectSelect } from "../../ui/fields.tsx";
import { submitJob } from "../../ui/jobs.tsx";
import { Card, Facts, Heading } from "../../ui/layout.tsx";
import { Action, Empty, Failure, Loaded } from "../../ui/states.tsx";
import { driverText } from "../devices.tsx";
import { Conversions, Tactics } from "./numerics.tsx";
import { Peaks, Roofline, WorkingSet } from "./rates.tsx";
import { bandwidthPeaks, computePeaks, newestReadings } from "./readings.ts";

function Portrait({ trends }: { trends: Trend[] }): VNode {
  const readings = newestReadings(trends);
  return (
    <>
      <div class="columns">
        <Peaks title="Peak arithmetic" peaks={computePeaks(readings)} />
        <Peaks title="Peak bandwidth" peaks={bandwidthPeaks(readings)} />
        <WorkingSet readings={readings} metric="latency" />
        <WorkingSet readings={readings} metric="bandwidth" />
        <Roofline readings={readings} />
        <Tactics readings={readings} />
        <Conversions readings={readings} />
      </div>
      {!readings.some(({ benchmark }) => benchmark === "matrix/convert") && (
        <Empty>
          The <code>full</code> suite fills this page: peak rates, cache steps, a roofline, errors
          and conversions.
        </Empty>
      )}
    </>
  );
}

export function DevicePage({
  id,
  query: { project },
}: {
  id: number;
  query: Place["query"];
}): VNode {
  const devices = useApi<Page<Device>>(address("/devices"), onKinds("device"));
  const trends = useApi<Page<Trend>>(
    address("/trends", { device: id, project, last: 1, limit: 10_000 }),
    onResults,
  );
  return (
    <Loaded from={devices}>
      {({ items }) => {
        const device = items.find((known) => known.id === id);
        if (!device) return <Failure>There is no device {id}.</Failure>;
        return (
          <>
            <Heading title={device.name}>
              <a href={link("/trend", { project, device: id })}>Its trends</a>
              <ProjectSelect />
              {device.type !== "external" && (
                <Action
                  run={() => submitJob({ project, device: String(id), benchmarks: ["full"] })}
                >
                  Run full
                </Action>
              )}
            </Heading>
            <Card>
              <Facts
                of={{
                  Host: device.host,
                  Type: device.type,
                  Driver: driverText(device),
                  Vulkan: device.vulkan_version,
                  Memory: device.memory_bytes && binarySize(device.memory_bytes),
                  "Subgroup size": device.subgroup_size,
                }}
              />
            </Card>
            <Loaded from={trends}>{(page) => <Portrait trends={page.items} />}</Loaded>
          </>
        );
      }}
    </Loaded>
  );
}
