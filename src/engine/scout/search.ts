import MiniSearch from "minisearch";
import { terms } from "./words.ts";

export interface SkillText {
  name: string;
  description: string;
  body: string;
}

export interface Ranking {
  /** Positions in the order of indexing, best first. */
  order: number[];
  /** Whether the best match stands so far above the rest that a model would add little. */
  confident: boolean;
}

export class SkillIndex {
  readonly #index = new MiniSearch<SkillText & { id: number }>({
    fields: ["name", "description", "body"],
    tokenize: terms,
    processTerm: (term) => term,
    searchOptions: { boost: { name: 2, body: 0.5 } },
  });

  add(skill: SkillText): void {
    this.#index.add({ ...skill, id: this.#index.documentCount });
  }

  rank(prompt: string, previous = ""): Ranking {
    const scores = new Map<number, number>();
    for (const [text, weight] of [
      [prompt, 1],
      [previous, 0.3],
    ] as const) {
      for (const { id, score, queryTerms } of this.#index.search(text)) {
        scores.set(id as number, (scores.get(id as number) ?? 0) + (weight * score) / queryTerms.length);
      }
    }
    const hits = [...scores].toSorted((a, b) => b[1] - a[1]);
    return { order: hits.map(([id]) => id), confident: (hits[0]?.[1] ?? 0) > 1.5 * (hits[1]?.[1] ?? 0) };
  }
}
