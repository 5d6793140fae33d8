import { transform } from "sucrase";
import { digestOf } from "../../core/digest.ts";
import { messageOf, SkillgaugeError } from "../../core/errors.ts";
import { LoadedSkill } from "../checksum.ts";
import { checkManifest } from "../manifest.ts";
import type { Grants, Skill, SkillManifest, SkillOutput } from "../skill.ts";
import { execute, timeLimit } from "./execute.ts";
import { hostFor } from "./host.ts";
import { type Network, recordedNetwork } from "./network.ts";

/** A user's tool file, as plain data. */
export interface ToolSource {
  /** From the library root. */
  file: string;
  text: string;
}

/** The skills that the files export. None of their code runs outside the sandbox, not even to make a manifest. */
export async function sandboxedSkills(
  sources: ToolSource[],
  grants: Grants,
  out?: string,
): Promise<{ file: string; skill: Skill }[]> {
  const network = recordedNetwork(out);
  const granted = structuredClone(grants);
  const found = [];
  for (const source of sources) {
    for (const skill of await skillsIn(source, granted, network)) found.push({ file: source.file, skill });
  }
  return found;
}

async function skillsIn({ file, text }: ToolSource, granted: Grants, network: Network): Promise<Skill[]> {
  const { code, manifests } = await describe({ file, text });
  return manifests.map((manifest, index) => {
    const skill: Skill = new LoadedSkill(manifest, [text], async ({ data: input }, context) => {
      const seed = Number.parseInt(digestOf([manifest.name, input]).slice(-8), 16);
      const serve = hostFor({ asked: skill.manifest.permissions ?? {}, granted, network }, context);
      // The registry checks the output's shape.
      return (await execute(code, { seed, index, input, runId: context.runId }, serve)) as SkillOutput;
    });
    checkManifest(skill, file);
    if (!manifest.name.includes(".")) return skill;
    const message = `The manifest of ${file} is not valid: model services refuse a dot in the name ${manifest.name}.`;
    throw new SkillgaugeError("invalid-manifest", message, "Use letters, digits, _ and -.");
  });
}

async function describe({ file, text }: ToolSource): Promise<{ code: string; manifests: SkillManifest[] }> {
  try {
    const { code } = timeLimit()(() =>
      transform(text.replace(/^#!.*/, ""), { transforms: ["typescript", "imports"], disableESTransforms: true }),
    );
    const manifests = await execute(code, { seed: 0 }, () => Promise.reject(new Error("it reached for the host")));
    if (!Array.isArray(manifests) || manifests.length === 0) throw new Error("it exports no skill");
    return { code, manifests };
  } catch (cause) {
    throw new SkillgaugeError(
      "tool-invalid",
      `Cannot load ${file}: ${messageOf(cause)}.`,
      'A tool file exports a class that extends Skill from "skillgauge/tools", with createManifest() and run().',
      { cause },
    );
  }
}
