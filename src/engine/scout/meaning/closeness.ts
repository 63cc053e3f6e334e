// How close a prompt is to each skill, on scales that are the same for every embedding model.
import { clip } from "../../../base/text/plain.ts";
import { ends } from "../decide/excerpt.ts";

/** For each skill, by its position in the catalogue. */
export interface Closeness {
  /** In standard deviations from the catalogue's mean. */
  standing: Float64Array;
  /** Against how close small talk comes to its nearest skill, which is 1. */
  overSmallTalk: Float64Array;
}

/** Prompts that need no skill. Embedded with the user's model, they show what chance looks like to it. */
export const SMALL_TALK = [
  "thanks, that works",
  "what did you just do?",
  "no, try it the other way",
  "can you say that more simply?",
  "how are you today?",
  "what is the capital of Peru?",
  "wait, I am not sure about that",
  "carry on with the next step",
  "show me what is there",
  "I do not like the result",
  "tell me a joke",
  "is that everything?",
  "swap those two lines",
  "why is this value empty?",
  "call it something else",
  "how much is half of ninety?",
] as const;

/** Small models take 512 tokens, and llama.cpp refuses more. Outside Latin, a character is about a token. */
const TEXT_BYTES = 1000;
const SAME_MODEL_DISTANCE = 0.2;

export function skillText({ name, description }: { name: string; description: string }): string {
  return `${name.replaceAll("-", " ")}: ${clip(description, charsAllowed(description), "")}`;
}

export function promptText(prompt: string): string {
  return ends(prompt, charsAllowed(prompt));
}

function charsAllowed(text: string): number {
  return 2 * Math.round((TEXT_BYTES * text.length) / (2 * Buffer.byteLength(text) || 1));
}

export class MeaningIndex {
  readonly #skills: Float32Array[];
  readonly #chance: number;

  constructor(skills: readonly Float32Array[], smallTalk: readonly Float32Array[]) {
    const units = skills.map(unit);
    // What all skills have in common says nothing about any one of them.
    const centre = units[0]?.map((_, axis) => units.reduce((sum, vector) => sum + vector[axis]!, 0) / units.length);
    this.#skills = units.map((vector) => unit(vector.map((value, axis) => value - centre![axis]!)));
    this.#chance = mean(smallTalk.map((vector) => this.#aboveMean(vector).reduce((a, b) => Math.max(a, b), 0)));
  }

  compare(prompt: Float32Array): Closeness {
    const above = this.#aboveMean(prompt);
    const spread = Math.sqrt(mean(above.map((value) => value ** 2)));
    // A model that gives all small talk the same distance from every skill leaves only the spread to go by.
    const chance = this.#chance || 2 * spread;
    return {
      standing: above.map((value) => value / (spread || 1)),
      overSmallTalk: above.map((value) => value / (chance || 1)),
    };
  }

  #aboveMean(prompt: Float32Array): Float64Array {
    const direction = unit(prompt);
    const cosines = Float64Array.from(this.#skills, (skill) => dot(skill, direction));
    const average = mean(cosines);
    return cosines.map((cosine) => cosine - average);
  }
}

/** Whether two embeddings of one text come from one model, whatever its quantisation or batch. */
export function agree(a: Float32Array, b: Float32Array): boolean {
  const direction = unit(b);
  const difference = unit(a).map((value, axis) => value - direction[axis]!);
  return a.length === b.length && dot(difference, difference) < SAME_MODEL_DISTANCE ** 2;
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let axis = 0; axis < a.length; axis++) sum += a[axis]! * b[axis]!;
  return sum;
}

function unit(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

function mean(values: Float64Array | readonly number[]): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum / values.length;
}
