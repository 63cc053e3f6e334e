import { completions } from "./completions.ts";

export const WIRES = [completions];
