// Fetches llama.cpp and a model into .real/, on first use.
import { execFileSync } from "node:child_process";
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { ROOT } from "../support/workspace.ts";
import { CHECKPOINT_FILES, convertToGguf } from "./gguf.ts";

export const FOLDER = join(ROOT, ".real");

export const LOCAL_MODELS = {
  small: { name: "SmolLM2-360M-Instruct", download: "0.7 GB" },
  large: { name: "SmolLM2-1.7B-Instruct", download: "3.4 GB" },
};

export type LocalModel = (typeof LOCAL_MODELS)["small"];

export const llamaProgram = (name: string) => join(FOLDER, "llama/bin", name);

/** Returns the path of the model's GGUF file. */
export async function setUp({ name, download }: LocalModel) {
  installLlama();
  const file = join(FOLDER, `${name}.gguf`);
  if (existsSync(file)) return file;

  console.error(`Downloading ${name} (${download}) from Hugging Face into .real/`);
  const draft = join(FOLDER, "download");
  mkdirSync(draft, { recursive: true });
  for (const part of CHECKPOINT_FILES) {
    const url = `https://huggingface.co/HuggingFaceTB/${name}/resolve/main/${part}`;
    const response = await fetch(url).catch(({ cause }) => Promise.reject(new Error(`Cannot reach ${url}: ${cause}`)));
    if (!response.ok) throw new Error(`Cannot download ${url}: HTTP ${response.status}.`);
    await pipeline(response.body!, createWriteStream(join(draft, part)));
  }
  console.error("Converting it to GGUF");
  const [converted, quantized] = [join(draft, "converted.gguf"), join(draft, "quantized.gguf")];
  convertToGguf(draft, converted);
  execFileSync(llamaProgram("llama-quantize"), [converted, quantized, "Q8_0"], { stdio: "pipe" });
  renameSync(quantized, file);
  rmSync(draft, { recursive: true });
  return file;
}

function installLlama() {
  if (existsSync(llamaProgram("llama-server"))) return;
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
