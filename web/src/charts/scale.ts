export interface Scale {
  /** The place of a value, in the units of the range that the scale was made for. */
  at(value: number): number;
  ticks: number[];
  /** The distance between ticks; undefined on a logarithmic scale. */
  step?: number;
}

export function extent(values: number[]): [number, number] {
  return values.reduce<[number, number]>(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    [Infinity, -Infinity],
  );
}

function multiples(low: number, high: number, step: number): number[] {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** Holds all the values, with a margin, and about `count` round ticks. */
export function linearScale(values: number[], from: number, to: number, count = 5): Scale {
  const [least, most] = extent(values);
  const margin = (most - least) * 0.05 || Math.abs(most) * 0.01 || 1;
  const [low, high] = [least === 0 && most > 0 ? 0 : least - margin, most + margin];
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return {
    at: (value) => from + ((value - low) / (high - low)) * (to - from),
    ticks: multiples(low, high, step),
    step,
  };
}

/** The values must be positive. Ticks are at powers of `base`, or between them on a short scale. */
export function logScale(
  values: number[],
  from: number,
  to: number,
  base: number,
  count = 7,
): Scale {
  const log = (value: number): number => Math.log(value) / Math.log(base);
  const [least, most] = extent(values.map(log));
  const margin = Math.max((most - least) * 0.05, 0.1);
  const [low, high] = [least - margin, most + margin];
  const powers = multiples(low - 1, high, Math.ceil((high - low) / count)).map((power) =>
    Number((base ** power).toPrecision(15)),
  );
  const factors = base === 10 && high - low < 2.5 ? [1, 2, 5] : [1];
  return {
    at: (value) => from + ((log(value) - low) / (high - low)) * (to - from),
    ticks: powers
      .flatMap((power) => factors.map((factor) => factor * power))
      .filter((value) => log(value) >= low && log(value) <= high),
  };
}
