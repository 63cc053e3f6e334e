import type { Case } from "./projects.ts";
export const CHEATS: Case[] = [];
export const HONEST: Case[] = [];
