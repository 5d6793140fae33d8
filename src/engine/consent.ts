import { SkillgaugeError } from "../core/errors.ts";
import { type Service, serviceAs } from "../core/model.ts";
import { type Failed, fail } from "../core/outcome.ts";
import { plural } from "../core/text.ts";

const UNASKED_PAID_CALLS = 1000;
const HOW_TO_AGREE = "Add --yes, or cap the run with --max-calls N or --max-cost USD.";

/** Calls that a run plans to make to one model. */
interface PlannedCalls {
  source: { id: string; paid: boolean; chosenByLibrary: boolean };
  calls: number;
}

interface ConsentOptions {
  yes?: boolean;
  maxCalls?: number;
  maxCost?: number;
  confirm?: (question: string) => Promise<boolean>;
}

/** Money is never spent unasked: a yes, `--yes` or a cap is the asking. */
export class Consent {
  readonly #confirm: ConsentOptions["confirm"];
  #agreed: Promise<boolean> | undefined;
  #paidCalls = 0;

  constructor({ yes, maxCalls, maxCost, confirm }: ConsentOptions) {
    this.#confirm = confirm;
    if (yes || maxCalls !== undefined || maxCost !== undefined) this.#agreed = Promise.resolve(true);
  }

  /** Throws unless the user has agreed to what these calls may cost. */
  async approve(uses: PlannedCalls[]): Promise<void> {
    const paid = uses.filter(({ source, calls }) => source.paid && calls > 0);
    const total = paid.reduce((sum, { calls }) => sum + calls, 0);
    const unasked = paid.find(({ source }) => source.chosenByLibrary)?.source;
    if (!unasked && total <= UNASKED_PAID_CALLS) return;
    const size = `This run may make ${plural(total, "paid call")}.`;
    const situation = unasked ? `The library's skillgauge.yaml names ${unasked.id}, a paid model. ${size}` : size;
    if (!(await this.#ask(situation)))
      throw new SkillgaugeError("needs-consent", `${situation} Nothing was spent.`, HOW_TO_AGREE);
  }

  /** Tool use and retries can take a run past its plan, so the limit is also kept as calls are made. */
  guard<Request, Reply>(model: Service<Request, Reply>): Service<Request, Reply> {
    if (!model.paid) return model;
    return serviceAs(model, async (request, options) => (await this.#refusal()) ?? model.generate(request, options));
  }

  async #refusal(): Promise<Failed | undefined> {
    const situation = `This run has made ${plural(UNASKED_PAID_CALLS, "paid call")}.`;
    if (++this.#paidCalls <= UNASKED_PAID_CALLS || (await this.#ask(situation))) return undefined;
    return fail("needs-consent", `${situation} ${HOW_TO_AGREE}`, { fatal: true });
  }

  #ask(situation: string): Promise<boolean> {
    this.#agreed ??= this.#confirm?.(`${situation} Go on?`) ?? Promise.resolve(false);
    return this.#agreed;
  }
}
