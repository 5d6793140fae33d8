import { figure } from "../../core/text.ts";
import type { Estimate } from "./figures.ts";
import { type Fitness, side } from "./fitness.ts";

/** A difference between two arms rests on two grades, and at this accuracy both are right about half of the time. */
const LEAST_ACCURACY = 70;

/** For a judge that passed its control. `accuracy` is the balanced one, and `null` for labels of one kind. */
export function assessGrader(accuracy: Estimate | null, leniency: Estimate): Fitness {
  const [status, reason] = decide(accuracy);
  const lean = side(leniency, 0);
  const findings = [
    reason,
    accuracy &&
      accuracy.value > 50 &&
      accuracy.value < 100 &&
      `Its errors shrink a difference: a true gain of 50 points would show as about ${Math.round(accuracy.value - 50)}.`,
    lean !== 0 &&
      `It is ${lean > 0 ? "lenient" : "strict"}: it passes ${figure(Math.abs(leniency.value))} ${lean > 0 ? "more" : "fewer"} of every 100 criteria than the labels do, so expect both arms to score too ${lean > 0 ? "high" : "low"}.`,
  ];
  return { status, findings: findings.filter((finding) => typeof finding === "string") };
}

function decide(accuracy: Estimate | null): [Fitness["status"], string] {
  if (!accuracy)
    return ["doubtful", "Labels of one kind cannot expose a judge that always gives one grade. Add some of the other."];
  const place = side(accuracy, LEAST_ACCURACY);
  if (place > 0)
    return [
      "fit",
      `Its balanced accuracy is above ${LEAST_ACCURACY}. Its grades can be acted on, for tasks like these.`,
    ];
  if (place < 0)
    return [
      "unfit",
      `Its balanced accuracy is below ${LEAST_ACCURACY}. Do not act on its grades: name a stronger judge.`,
    ];
  return [
    "doubtful",
    `These answers do not show that its balanced accuracy is above ${LEAST_ACCURACY}. Audit it on more, or name a stronger judge.`,
  ];
}
