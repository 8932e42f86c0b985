// Numbers, times and names as people read them. Quantities follow core/base/units.cpp.
import type { Device, Series } from "../api/types";

export type Interval = [number, number];
export type Params = Series["params"];

const prefixes = ["p", "n", "µ", "m", "", "k", "M", "G", "T", "P"];
const sizeUnits = ["B", "KiB", "MiB", "GiB", "TiB"];
const noPrefix = 4;
const timePowers = new Map(Object.entries({ s: 0, ms: -1, us: -2, µs: -2, ns: -3 }));
const takesPrefix = new Set(["B", "B/s", "FLOP/s", "OP/s", "Hz"]);

function plain(value: number, digits: number): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 0.001 || size >= 1e9)) return value.toExponential(digits - 1);
  return size >= 10 ** digits ? value.toFixed(0) : value.toPrecision(digits);
}

/** "65.51 TFLOP/s". With `trim`, for axes, zeros at the end are left off. */
export function quantity(value: number, unit = "", digits = 4, trim = false): string {
  const show = (number: number, suffix: string): string => {
    const text = plain(number, digits);
    return `${trim ? text.replace(/(\.\d*?)0+(?=e|$)/, "$1").replace(/\.(?=e|$)/, "") : text} ${suffix}`.trim();
  };
  const own = timePowers.get(unit);
  if (value === 0 || (own === undefined && !takesPrefix.has(unit))) {
    return Number.isSafeInteger(value) ? `${value} ${unit}`.trim() : show(value, unit);
  }
  const steps = Math.floor(Math.log10(Math.abs(value) * 1.00005) / 3);
  const [lowest, highest] = own === undefined ? [0, 5] : [-4, 0];
  const power = Math.min(highest, Math.max(lowest, (own ?? 0) + steps));
  return show(
    value * 1000 ** ((own ?? 0) - power),
    prefixes[power + noPrefix] + (own === undefined ? unit : "s"),
  );
}

/** A label for an axis, with digits enough to tell it from a neighbour `step` away. */
export function tick(value: number, unit: string | undefined, step = value): string {
  const digits = Math.ceil(Math.log10(Math.abs(value / step) || 1)) + 2;
  return quantity(value, unit, Math.min(12, Math.max(3, digits)), true);
}

/** Sizes that are powers of two: "64 KiB". */
export function binarySize(bytes: number): string {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log2(bytes) / 10)));
  return `${Number((bytes / 1024 ** power).toPrecision(3))} ${sizeUnits[power]}`;
}

export function percent(fraction: number): string {
  const size = Math.abs(fraction) * 100;
  return `${size.toFixed(size >= 100 ? 0 : size >= 0.1 || size === 0 ? 2 : 3)}%`;
}

export function signedPercent(fraction: number): string {
  return (fraction < 0 ? "−" : "+") + percent(fraction);
}

export function percentRange(interval: Interval | null | undefined): string {
  if (!interval) return "";
  return interval[0] === interval[1] ? "exact" : interval.map(signedPercent).join(" to ");
}

/** "±0.12%": the interval's larger distance from the value. */
export function spread(value: number, low?: number | null, high?: number | null): string {
  if (typeof low !== "number" || typeof high !== "number" || low === high) return "";
  const reach = Math.max(high - value, value - low);
  return `±${value === 0 ? plain(reach, 3) : percent(reach / value)}`;
}

export function shortCommit(id: string): string {
  return /^[0-9a-f]{13,}$/.test(id) ? id.slice(0, 12) : id;
}

export function paramsText(params: Params): string {
  return Object.entries(params ?? {})
    .map(([name, value]) => `${name}=${value}`)
    .join(",");
}

/** "bytes=128 MiB stride=128". A search box reads it back. */
export function readableParams(params: Params): string {
  return Object.entries(params ?? {})
    .map(([name, value]) => {
      const isSize = /bytes$/i.test(name) && typeof value === "number" && value > 0;
      const power = isSize ? [3, 2, 1].find((step) => value % 1024 ** step === 0) : undefined;
      return `${name}=${power ? `${Number(value) / 1024 ** power} ${sizeUnits[power]}` : value}`;
    })
    .join(" ");
}

/** Likewise for a case's label: "memory/latency{bytes=128 MiB}". */
export function readableLabel(label: string): string {
  return label.replaceAll(/(\w+)=(\d{1,15})(?=[,}])/g, (_, name: string, value: string) =>
    readableParams({ [name]: Number(value) }),
  );
}

/** "alu/fma{type=f32}", which is also a selector for just that case. */
export function caseLabel({ benchmark, params }: Pick<Series, "benchmark" | "params">): string {
  const text = paramsText(params);
  return text ? `${benchmark}{${text}}` : benchmark;
}

type Named = Pick<Device, "name" | "host" | "key">;

/** Where `all` has another device of that name and host, the label ends in the device's slot. */
export function deviceLabel({ name, host, key }: Named, all: Named[]): string {
  const label = host ? `${name} on ${host}` : name;
  const twins = all.filter((other) => other.name === name && other.host === host);
  return key && twins.length > 1 ? `${label} [${key.slice(key.indexOf("@") + 1)}]` : label;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

const dates = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "short" });

/** "2027-01-02 10:00", in the reader's time zone. */
export function dateTime(time: string): string {
  return dates.format(new Date(time));
}

export function duration(from: string, to: string): string {
  const seconds = (Date.parse(to) - Date.parse(from)) / 1000;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}
