// Fetches llama.cpp and a model into .real/, on first use.
import { execFileSync } from "node:child_process";
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { ROOT } from "../support/workspace.ts";
import { convertToGguf, DESCRIPTION_FILES } from "./gguf.ts";
import type { LocalModel } from "./local-models.ts";

export const FOLDER = join(ROOT, ".real");

/** The user's own llama-server, which is several times faster if it was built for their processor, or conda-forge's. */
export function serverProgram() {
  return process.env.LLAMA_SERVER || condaProgram("llama-server");
}

/** Returns the path of the model's GGUF file. */
export async function setUp({ name, download, weights, quantization }: LocalModel) {
  const file = join(FOLDER, `${name}.gguf`);
  if (existsSync(file)) return file;

  const quantizer = condaProgram("llama-quantize");
  console.error(`Downloading ${name} (${download}) from Hugging Face into .real/`);
  const draft = join(FOLDER, "download");
  mkdirSync(draft, { recursive: true });
  for (const part of [...DESCRIPTION_FILES, ...weights]) {
    const url = `https://huggingface.co/HuggingFaceTB/${name}/resolve/main/${part}`;
    const response = await fetch(url).catch(({ cause }) => Promise.reject(new Error(`Cannot reach ${url}: ${cause}`)));
    if (!response.ok) throw new Error(`Cannot download ${url}: HTTP ${response.status}.`);
    await pipeline(response.body!, createWriteStream(join(draft, part)));
  }
  console.error("Converting it to GGUF");
  const [converted, quantized] = [join(draft, "converted.gguf"), join(draft, "quantized.gguf")];
  convertToGguf(draft, weights, converted);
  execFileSync(quantizer, [converted, quantized, quantization], { stdio: "pipe" });
  renameSync(quantized, file);
  rmSync(draft, { recursive: true });
  return file;
}

function condaProgram(name: string) {
  const program = join(FOLDER, "llama/bin", name);
  if (!existsSync(program)) installLlama();
  return program;
}

function installLlama() {
  console.error("Installing llama.cpp (0.9 GB) from conda-forge into .real/");
  const channel = ["--override-channels", "--channel", "conda-forge"];
  const args = ["create", "--yes", "--quiet", "--prefix", join(FOLDER, "llama"), ...channel, "llama.cpp=9222=cpu*"];
  try {
    execFileSync("micromamba", args, { stdio: ["ignore", 2, 2] });
  } catch (error) {
    rmSync(join(FOLDER, "llama"), { recursive: true, force: true });
    const missing = error.code === "ENOENT";
    throw missing ? new Error("Install micromamba, which fetches llama.cpp. Then run this again.") : error;
  }
}
