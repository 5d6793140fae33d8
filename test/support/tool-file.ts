/** The text of a tool file whose `run(input, ctx)` has `body`. */
export function toolFile(body: string, manifest: object = {}) {
  const whole = {
    name: "probe",
    version: "1.0.0",
    description: "A probe.",
    inputSchema: { type: "object" },
    ...manifest,
  };
  return `import { Skill, type SkillInput } from "skillgauge/tools";
export default class extends Skill {
  protected createManifest() { return ${JSON.stringify(whole)}; }
  async run(input: SkillInput, ctx: any) { ${body} }
}
`;
}
