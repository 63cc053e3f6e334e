import { anthropic } from "./anthropic.ts";
import { completions } from "./completions.ts";
import { responses } from "./responses.ts";

export const WIRES = [completions, anthropic, responses];
