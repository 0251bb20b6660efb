// Values as text. The API sends 64-bit integers as strings; `exact` never passes one through a Number.

const LOCALE = 'en-US';
const COMPACT = new Intl.NumberFormat(LOCALE, { notation: 'compact', maximumSignificantDigits: 3 });
const SIZES = ['B', 'KB', 'MB', 'GB', 'TB', 'PB', 'EB'];
const SPANS = [['d', 86_400_000], ['h', 3_600_000], ['min', 60_000]];

export const exact = (integer) => BigInt(integer).toLocaleString(LOCALE);

export const plural = (count, noun) => `${exact(count)} ${noun}${BigInt(count) === 1n ? '' : 's'}`;

export const rate = (perSecond) => COMPACT.format(perSecond);

export function bytes(count) {
  let value = Number(count);
  let unit = 0;
  for (; value >= 1024 && unit < SIZES.length - 1; unit++) value /= 1024;
  return `${value.toFixed(unit > 0 && value < 100 ? 1 : 0)}\u00a0${SIZES[unit]}`;
}

/** Such as "in 3 h" or "2 d ago". */
export function relative(epochMillis) {
  const ahead = Number(epochMillis) - Date.now();
  const [unit, size] = SPANS.find(([, millis]) => Math.abs(ahead) >= 2 * millis) ?? ['s', 1000];
  const span = `${exact(Math.round(Math.abs(ahead) / size))} ${unit}`;
  return ahead > 0 ? `in ${span}` : `${span} ago`;
}

export const shorten = (text, length) =>
  [...text].length > length ? `${[...text].slice(0, length - 1).join('')}…` : text;

export const tablePath = (table) => `${table.database}.${table.name}`;
