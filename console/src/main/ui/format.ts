const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "compact" });

/** An int64, with every digit. */
export const count = (value: string | number) => BigInt(value).toLocaleString("en");

export const rows = (value: string | number) => `${count(value)} ${String(value) === "1" ? "row" : "rows"}`;

export const rate = (perSecond: number) => `${compact.format(perSecond)}/s`;

type Units = [name: string, size: number][];

const TIMES: Units = [
  ["µs", 1],
  ["ms", 1e3],
  ["s", 1e6],
  ["min", 60e6],
  ["h", 3600e6],
  ["d", 86400e6],
];
const SIZES: Units = [
  ["B", 1],
  ["KiB", 2 ** 10],
  ["MiB", 2 ** 20],
  ["GiB", 2 ** 30],
];

function inUnits(value: number, units: Units) {
  const rounded = Math.round(Math.abs(value));
  const [name, size] = units.findLast(([, each], at) => at === 0 || rounded >= each) ?? ["", 1];
  return `${digits.format(value / size)} ${name}`;
}

export const micros = (us: number) => (us === 0 ? "0" : inUnits(us, TIMES));

export const millis = (ms: number) => micros(ms * 1000);

export const bytes = (value: string) => inUnits(Number(value), SIZES);

export const clock = (ms: number) => new Date(ms).toLocaleTimeString("en-GB");

/** A time that may be of another day. */
export const dateTime = (ms: string | number) =>
  new Date(Number(ms)).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" });

/** A name in camel case or capitals, as words: "timeZone" is "Time zone". */
export function words(name: string) {
  const text = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  return text.replace(/\b(ttl|cdc|id|ip)\b|^./g, (part) => part.toUpperCase());
}
