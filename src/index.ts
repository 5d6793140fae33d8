export { SkillgaugeError } from "./core/errors.ts";
