import type { VNode } from "preact";
import type { Point } from "../api/types";
import { linearScale } from "./scale.ts";

/** A trend with no axes. It spans 2% at least, so that a steady series looks steady. */
export function Sparkline({ points }: { points: Point[] }): VNode {
  const last = points.at(-1)?.value ?? 0;
  const up = linearScale([...points.map(({ value }) => value), last * 0.99, last * 1.01], 38, 2);
  const drawn = points.length === 1 ? [...points, ...points] : points;
  const path = (valueOf: (point: Point) => number): string[] =>
    drawn.map(
      (point, i) =>
        `${((100 * i) / (drawn.length - 1)).toFixed(1)} ${up.at(valueOf(point)).toFixed(1)}`,
    );
  const band = [
    ...path((point) => point.low ?? point.value),
    ...path((point) => point.high ?? point.value).toReversed(),
  ];
  return (
    <svg
      class="sparkline series-0"
      viewBox="0 0 100 40"
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      {points.length > 0 && (
        <>
          <path class="band" d={`M${band.join("L")}`} />
          <path class="line" d={`M${path(({ value }) => value).join("L")}`} />
        </>
      )}
    </svg>
  );
}
