import type { AnswerEvidence, TaskEvidence } from "../core/measurement.ts";
import type { Task } from "../core/skill.ts";
import { plural } from "../core/text.ts";
import { cutFile, fileEvidence } from "../graders/record.ts";
import { lengthOf } from "../score/figures.ts";
import { answersOf, SIDES } from "../score/scores.ts";

/** Characters that one measurement keeps, in one text and in all, so that it stays small enough for git. */
const EVIDENCE_LIMITS = {
  answers: { each: 64_000, total: 1_500_000 },
  transcripts: { each: 4_000, total: 400_000 },
  reasons: { each: 4_000, total: 400_000 },
  /** The messages of one transcript. */
  messages: 100,
  inputs: { each: 4_000, total: 100_000 },
  /** Of one task. */
  inputFiles: 20,
};

/** A cut text fits with its mark, so that it is not cut again when it is graded again. */
const MARK_ROOM = 40;

/** The greatest length to which texts can be cut so that they fit. Only the longest lose anything. */
function cutLength(texts: (string | null | undefined)[], { each, total }: { each: number; total: number }): number {
  const lengths = texts.map((text) => Math.min(text?.length ?? 0, each)).sort((a, b) => a - b);
  let left = total;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return each;
}

function cutTo(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = text.slice(0, Math.max(0, length - MARK_ROOM)).replace(/[\uD800-\uDBFF]$/, "");
  return `${kept}\n[${plural(text.length - kept.length, "more character")} cut]`;
}

export function isCut(text: string): boolean {
  return /\[[\d,]+ more \w+ cut\]$/.test(text);
}

/** The evidence with the start of each task's first input files, for a reader. No figure depends on them. */
export async function withInputs(evidence: TaskEvidence[], tasks: Task[]): Promise<TaskEvidence[]> {
  const { inputs: limits, inputFiles } = EVIDENCE_LIMITS;
  const read = await Promise.all(tasks.map(({ files }) => Promise.all(files.slice(0, inputFiles).map(fileEvidence))));
  const length = cutLength(
    read.flat().map(({ text, extracted }) => text ?? extracted),
    limits,
  );
  return evidence.map((task, at) => {
    const inputs = (read[at] ?? []).map((file) => cutFile(file, (text) => cutTo(text, length)));
    const more = (tasks[at]?.files.length ?? 0) - inputs.length;
    return { ...task, ...(inputs.length > 0 && { inputs }), ...(more > 0 && { more_inputs: more }) };
  });
}

/** Cuts the evidence, in place, down to the limits. Every figure stays as it was. Gives a warning if it cut anything. */
export function capEvidence(tasks: TaskEvidence[]): string[] {
  const answers = tasks.flatMap((task) => SIDES.flatMap((side) => answersOf(task, side)));
  const reasons = [
    ...tasks.flatMap(({ runs }) => runs.flatMap((run) => run?.verdicts.filter((verdict) => verdict !== null) ?? [])),
    ...answers.flatMap(({ grades = [], inspected = [] }) => [...grades, ...inspected]),
  ];
  const cuts = new Set<string>();
  const cutter = (kind: "answers" | "transcripts" | "reasons", texts: (string | null | undefined)[]) => {
    const length = cutLength(texts, EVIDENCE_LIMITS[kind]);
    return (text: string): string => {
      if (text.length <= length) return text;
      cuts.add(`${kind} to ${plural(length, "character")} a text`);
      return cutTo(text, length);
    };
  };

  const textsOf = ({ text, files }: AnswerEvidence): string[] => [
    text,
    ...files.flatMap((file) => file.text ?? file.extracted ?? []),
  ];
  const cutAnswer = cutter("answers", answers.flatMap(textsOf));
  for (const answer of answers.filter((each) => textsOf(each).some((text) => cutAnswer(text) !== text))) {
    answer.uncut_characters = lengthOf(answer);
    answer.text = cutAnswer(answer.text);
    answer.files = answer.files.map((file) => cutFile(file, cutAnswer));
  }

  const { messages } = EVIDENCE_LIMITS;
  const cutMessage = cutter(
    "transcripts",
    answers.flatMap(({ transcript = [] }) => transcript.slice(0, messages).map(({ text }) => text)),
  );
  for (const answer of answers) {
    const { transcript } = answer;
    if (!transcript) continue;
    answer.transcript = transcript.slice(0, messages).map((entry) => ({ ...entry, text: cutMessage(entry.text) }));
    if (transcript.length <= messages) continue;
    cuts.add(`transcripts to ${messages} messages`);
    answer.transcript.push({
      role: "assistant",
      text: `[${plural(transcript.length - messages, "more message")} cut]`,
    });
  }

  const cutReason = cutter(
    "reasons",
    reasons.map(({ reasoning }) => reasoning),
  );
  for (const reason of reasons) reason.reasoning &&= cutReason(reason.reasoning);
  if (cuts.size === 0) return [];
  return [
    `To keep the measurement small, it holds some evidence cut short: ${[...cuts].join(", ")}. This changes no figure.`,
  ];
}
