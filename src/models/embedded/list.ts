export interface Sampling {
  temperature: number;
  topP: number;
  topK: number;
  repeatPenalty?: number;
}

export interface ListedModel {
  name: string;
  repository: string;
  /** The maker's GGUF file. Without one, the repository's safetensors are converted. */
  gguf?: string;
  /** As the maker's model card or generation config gives it. */
  sampling: Sampling;
}

const QWEN: Sampling = { temperature: 0.7, topP: 0.8, topK: 20 };
const SMOLLM: Sampling = { temperature: 0.2, topP: 0.9, topK: 50 };

/** For a user's own file, whose maker is unknown. */
export const DEFAULT_SAMPLING: Sampling = { temperature: 0.7, topP: 0.9, topK: 40 };

/** Best first. */
export const LISTED_MODELS: [ListedModel, ...ListedModel[]] = [
  { name: "qwen3-0.6b", repository: "Qwen/Qwen3-0.6B-GGUF", gguf: "Qwen3-0.6B-Q8_0.gguf", sampling: QWEN },
  {
    name: "qwen2.5-0.5b",
    repository: "Qwen/Qwen2.5-0.5B-Instruct-GGUF",
    gguf: "qwen2.5-0.5b-instruct-q8_0.gguf",
    sampling: { ...QWEN, repeatPenalty: 1.1 },
  },
  { name: "smollm2-360m", repository: "HuggingFaceTB/SmolLM2-360M-Instruct", sampling: SMOLLM },
  { name: "smollm2-135m", repository: "HuggingFaceTB/SmolLM2-135M-Instruct", sampling: SMOLLM },
];

export function findListed(name: string): ListedModel | undefined {
  return LISTED_MODELS.find((model) => model.name === name.toLowerCase());
}
