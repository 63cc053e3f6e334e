// Stands in for Ink's `string-width` in the bundle, so that Ink lays text out by Pi's measure, which is also cached.

let measure = (text: string): number => text.length;

export function measureWith(hostMeasure: (text: string) => number): void {
  measure = hostMeasure;
}

export default function stringWidth(text: string): number {
  return measure(text);
}
