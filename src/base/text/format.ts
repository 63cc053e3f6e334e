/** 950, 12.3k, 2M */
export function count(value: number): string {
  // Setting up an Intl.NumberFormat would slow the opening of the first view.
  const size = Math.abs(value);
  const [unit, suffix] = size >= 999_950 ? [1e6, "M"] : size >= 999.95 ? [1e3, "k"] : [1, ""];
  return `${Math.round((10 * value) / unit) / 10}${suffix}`;
}

/** 1 file, 2 files */
export function counted(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** $0.0003, $0.004, $1.25 */
export function dollars(value: number): string {
  const size = Math.abs(value);
  const digits = size < 0.000_05 || size >= 0.1 ? 2 : size < 0.000_95 ? 4 : 3;
  return `${value <= -0.000_05 ? "-" : ""}$${size.toFixed(digits)}`;
}

/** 42s, 3m05s, 2h10m */
export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const pair = (value: number, large: string, small: string): string =>
    `${Math.floor(value / 60)}${large}${value % 60 ? `${String(value % 60).padStart(2, "0")}${small}` : ""}`;
  return seconds < 3600 ? pair(seconds, "m", "s") : pair(Math.floor(seconds / 60), "h", "m");
}

/** Local time as "04:10", or as "04:10 on 3 Jan" when it is a day or more away. */
export function timeOfDay(time: number, now: number): string {
  const date = new Date(time);
  const [, month, day] = date.toDateString().split(" ");
  return date.toTimeString().slice(0, 5) + (time - now < 86_400_000 ? "" : ` on ${Number(day)} ${month}`);
}

/** "a, b, c and 4 more" */
export function someOf(items: readonly string[], most = 8): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}
