// The models that run on llama.cpp, and all the steering that each gets. Bare Pi and the suite get the same.

export const LOCAL_MODELS = {
  small: {
    name: "SmolLM2-360M-Instruct",
    download: "0.7 GB",
    weights: ["model.safetensors"],
    quantization: "Q8_0",
    template: "smollm2",
    maxTokens: 96,
    // Without the bias, it opens many of its calls with a tag of its own making, and calls nothing.
    sampling: { temperature: 0.3, parallel_tool_calls: false, logit_bias: [["tool", 2]] },
  },
  large: {
    name: "SmolLM3-3B",
    download: "6.2 GB",
    weights: ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"],
    quantization: "Q4_0",
    template: "smollm3",
    maxTokens: 192,
    // Without the bias, it writes many of its calls as plain text. With it, it may repeat one until its reply is cut.
    sampling: { temperature: 0.3, stop: ["</tool_call>"], logit_bias: [["<tool_call>", 6]] },
  },
};

export type LocalModel = (typeof LOCAL_MODELS)[keyof typeof LOCAL_MODELS];
