// Values as people read them. Numbers and dates follow the browser's locale.

const COUNT = new Intl.NumberFormat();
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const UNIT_SECONDS = { day: 86_400, hour: 3600, minute: 60 };

/** @type {(count: number) => string} */
export const formatCount = (count) => COUNT.format(count);

/** @type {(count: number, noun: string) => string} */
export const formatCounted = (count, noun) =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(time: string) => string} */
export const formatDate = (time) => DATE.format(new Date(time));

/** @type {(time: string) => string} */
export const formatTime = (time) => TIME.format(new Date(time));

/** @type {(utcDate: string) => string} */
export const formatDay = (utcDate) => DAY.format(new Date(utcDate));

/**
 * In the largest unit that gives a whole number.
 * @param {number} seconds
 */
export function formatDuration(seconds) {
  const [unit, size] = Object.entries(UNIT_SECONDS).find(([, n]) => seconds % n === 0) ?? [
    "second",
    1,
  ];
  return formatCounted(seconds / size, unit);
}

/** @type {(url: string) => string} */
export const withoutScheme = (url) => url.replace(/^https?:\/\//, "");

/** @type {(text: string) => string} */
export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * The API's messages are clauses. This makes a sentence of one.
 * @param {unknown} error
 */
export function formatError(error) {
  const message = capitalize(error instanceof Error ? error.message : String(error));
  return /[.?!]$/.test(message) ? message : `${message}.`;
}
