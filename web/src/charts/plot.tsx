// A small chart of lines and marks, in SVG. Long trends use uPlot instead; see pages/trend.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { seriesColour } from "../lib/theme.ts";
import { linearScale, logScale, type Scale } from "./scale.ts";

export interface Axis {
  title: string;
  label(value: number, step?: number): string;
  /** The base of a logarithmic axis. */
  log?: number;
  /** Values that it shows even with no data there. */
  include?: number[];
  /** Ticks stand only at whole numbers. */
  whole?: boolean;
}

export interface Mark {
  x: number;
  y: number;
  /** What a pointer over it shows, before its values. */
  name?: string;
}

export interface Layer {
  name: string;
  marks: Mark[];
  draw: "dots" | "line" | "both" | "area";
}

// With the colours, these keep layers apart for those who cannot tell the colours.
const shapes = [
  "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  "M-3.2-3.2h6.4v6.4h-6.4z",
  "M0-4.4l4.2 7.6h-8.4z",
  "M0-4.4L4.4 0 0 4.4-4.4 0z",
  "M0 4.4l4.2-7.6h-8.4z",
];
const dashes = ["", "6 3", "2 3", "8 3 2 3"];
const margin = { left: 92, right: 24, top: 10, bottom: 42 };

function scaleOf(axis: Axis, values: number[], from: number, to: number): Scale {
  const all = [...values, ...(axis.include ?? [])];
  const count = Math.min(8, Math.abs(to - from) / (from < to ? 90 : 36));
  const scale = axis.log
    ? logScale(all, from, to, axis.log, count)
    : linearScale(all, from, to, count);
  return axis.whole ? { ...scale, ticks: scale.ticks.filter(Number.isInteger) } : scale;
}

function Legend({ layers }: { layers: Layer[] }): VNode {
  return (
    <figcaption class="legend">
      {layers.map(({ name, draw }, index) => (
        <span key={name}>
          <svg
            class={seriesColour(index)}
            viewBox="-12 -6 24 12"
            width="24"
            height="12"
            aria-hidden="true"
          >
            {draw !== "dots" && (
              <path
                class="line"
                d="M-12 0h24"
                stroke-dasharray={draw === "line" ? dashes[index % dashes.length] : ""}
              />
            )}
            {(draw === "dots" || draw === "both") && (
              <path class="dot" d={shapes[index % shapes.length]} />
            )}
          </svg>{" "}
          {name}
        </span>
      ))}
    </figcaption>
  );
}

export function Plot({
  x,
  y,
  layers,
  height = 260,
}: {
  x: Axis;
  y: Axis;
  layers: Layer[];
  height?: number;
}): VNode {
  const figure = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(500);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width || 500));
    if (figure.current) observer.observe(figure.current);
    return () => observer.disconnect();
  }, []);

  const fits = (mark: Mark): boolean => (!x.log || mark.x > 0) && (!y.log || mark.y > 0);
  const marks = layers.flatMap((layer) => layer.marks.filter(fits));
  const [right, bottom] = [width - margin.right, height - margin.bottom];
  const across = scaleOf(
    x,
    marks.map((mark) => mark.x),
    margin.left,
    right,
  );
  const up = scaleOf(
    y,
    marks.map((mark) => mark.y),
    bottom,
    margin.top,
  );
  const place = (mark: Mark): string =>
    `${across.at(mark.x).toFixed(1)} ${up.at(mark.y).toFixed(1)}`;

  return (
    <figure class="plot" ref={figure}>
      <svg width={width} height={height} role="img" aria-label={`${y.title} against ${x.title}`}>
        {up.ticks.map((value) => (
          <g key={value} transform={`translate(0 ${up.at(value)})`}>
            <line class="grid" x1={margin.left} x2={right} />
            <text x={margin.left - 6} dy="4" text-anchor="end">
              {y.label(value, up.step)}
            </text>
          </g>
        ))}
        {across.ticks.map((value) => (
          <g key={value} transform={`translate(${across.at(value)} 0)`}>
            <line class="grid" y1={margin.top} y2={bottom} />
            <text y={bottom + 16} text-anchor="middle">
              {x.label(value, across.step)}
            </text>
          </g>
        ))}
        <text x={(margin.left + right) / 2} y={height - 6} text-anchor="middle">
          {x.title}
        </text>
        {layers.map(({ name, draw, marks: all }, index) => (
          <g key={name} class={seriesColour(index)}>
            {draw !== "dots" && all.some(fits) && (
              <path
                class={draw === "area" ? "area" : "line"}
                stroke-dasharray={draw === "line" ? dashes[index % dashes.length] : ""}
                d={`M${all.filter(fits).map(place).join("L")}`}
              />
            )}
            {(draw === "dots" || draw === "both") &&
              all.filter(fits).map((mark, i) => (
                <path
                  key={i}
                  class="dot"
                  d={shapes[index % shapes.length]}
                  transform={`translate(${place(mark)})`}
                >
                  <title>{`${mark.name ?? name}: ${y.label(mark.y, mark.y / 100)} at ${x.label(mark.x)}`}</title>
                </path>
              ))}
          </g>
        ))}
      </svg>
      {layers.length > 1 && <Legend layers={layers} />}
    </figure>
  );
}
