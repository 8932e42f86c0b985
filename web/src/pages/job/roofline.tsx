// A user's kernels under the roofs of the device and driver that ran them.
import type { VNode } from "preact";
import type { Job } from "../../api/types";
import { caseLabel, percent, quantity } from "../../lib/format.ts";
import { link } from "../../lib/location.ts";
import { CaseName } from "../../ui/labels.tsx";
import { Card, Table } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Sources } from "../device/rates.tsx";
import { roofsOf, setupKey, setupsOf, type Roofs } from "../device/readings.ts";
import { useBuiltIns } from "../device/results.ts";
import { Roofline } from "../device/roofline.tsx";
import { kernelsOf, type Kernel } from "./figures.ts";

function UnderRoofs({ kernels, roofs }: { kernels: Kernel[]; roofs: Roofs }): VNode {
  const f32 = new Map(roofs.compute).get("f32 FMA");
  const marks = kernels.map(({ result, intensity: x, throughput: y }) => ({
    x,
    y,
    name: caseLabel(result),
  }));
  return (
    <div class="columns">
      <Roofline roofs={roofs} kernels={marks} />
      <div>
        <Table titles={["Kernel", ">Intensity", ">Share of the peaks"]} rows={kernels} wrapping>
          {({ result, intensity, throughput }, index) => (
            <tr key={index}>
              <td>
                <CaseName of={result} />
              </td>
              <td class="number">{quantity(intensity, "FLOP/B", 3)}</td>
              <td class="number">
                <div>{percent(throughput / intensity / roofs.memory.value)} of memory</div>
                {f32 && <div>{percent(throughput / f32.value)} of f32</div>}
              </td>
            </tr>
          )}
        </Table>
        <p class="muted">
          Operations and bytes are those that the description states. A kernel whose data stay in a
          cache can pass the memory's peak.
        </p>
        <Sources of={[roofs.memory, ...roofs.compute.map(([, peak]) => peak)]} />
      </div>
    </div>
  );
}

export function JobRoofline({
  job: { device, variant, results = [] },
}: {
  job: Job;
}): VNode | null {
  const kernels = kernelsOf(results.filter(({ side }) => side !== "base"));
  const builtIns = useBuiltIns(kernels.length > 0 ? device?.id : undefined);
  if (kernels.length === 0 || !device?.id) return null;
  return (
    <Card title="Roofline">
      <Loaded from={builtIns}>
        {(pages) => {
          // The job's own variant comes first, but any variant's peaks hold for the driver's build.
          const trends = pages
            .flatMap(({ items }) => items)
            .filter(({ driver }) => setupKey(driver) === setupKey(device.driver));
          const roofs = setupsOf(trends, setupKey(device.driver, variant))
            .map(({ readings }) => roofsOf(readings))
            .find(Boolean);
          return roofs ? (
            <UnderRoofs kernels={kernels} roofs={roofs} />
          ) : (
            <Empty>
              The roofs come from the <code>peak</code> suite, which has not run on{" "}
              <a href={link(`/devices/${device.id}`)}>this device</a> with this job's driver.
            </Empty>
          );
        }}
      </Loaded>
    </Card>
  );
}
