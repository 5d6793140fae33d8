import { digestOf } from "../core/digest.ts";
import type { Emit } from "../core/events.ts";
import { getOrCreate } from "../core/memo.ts";
import { type ModelIdentity, type Origin, type Service, serviceAs } from "../core/model.ts";
import { fail, succeed } from "../core/outcome.ts";
import { excerpt } from "../core/text.ts";
import type { ReplyStore } from "../store/replies.ts";

interface Known {
  key: string;
  /** What answers now or, before this command's first call, what last did. */
  current?: string;
  /** A call of this command has shown `current`. */
  confirmed: boolean;
  /** Those whose earlier replies this command has used. */
  used: Set<string>;
}

/** Follows which model really answers to each name, so that replies from two models are never compared. */
export class ServedModels {
  readonly #store: () => ReplyStore | undefined;
  readonly #emit: Emit;
  readonly #known = new Map<string, Known>();
  #changes = 0;

  constructor(store: () => ReplyStore | undefined, emit: Emit) {
    this.#store = store;
    this.#emit = emit;
  }

  of(model: ModelIdentity): string | undefined {
    return this.#knownOf(model).current;
  }

  /** Whether an earlier reply may be used. One that names no model may. */
  accepts(model: ModelIdentity, { served }: Origin): boolean {
    const known = this.#knownOf(model);
    if (served === undefined) return true;
    // Another process may be making every call.
    known.current ??= served;
    if (served !== known.current) return false;
    known.used.add(served);
    return true;
  }

  /** Learns the model from the first reply, and stops the service if a later one is another's. */
  watch<Request, Reply extends Origin>(service: Service<Request, Reply>): Service<Request, Reply> {
    const known = this.#knownOf(service);
    return serviceAs(service, async (request, options) => {
      const outcome = await service.generate(request, options);
      if (!outcome.ok || !outcome.value.served) return outcome;
      const served = withoutFolder(outcome.value.served);
      if (known.confirmed && served !== known.current) {
        const change = `${service.id} was answered by ${known.current} and then by ${served}, and two models cannot be compared.`;
        return fail("model-changed", `${change} Name one fixed model, and run the command again.`, { fatal: true });
      }
      if (!known.confirmed) this.#confirm(service, known, served);
      return succeed({ ...outcome.value, served });
    });
  }

  /** Does `work` again if it may have used stored replies before a call showed them to be another model's. */
  async consistently<T>(work: () => Promise<T>): Promise<T> {
    const before = this.#changes;
    const result = await work();
    return this.#changes === before ? result : this.consistently(work);
  }

  #confirm({ id }: ModelIdentity, known: Known, served: string): void {
    const [earlier] = [...known.used, known.current].filter((other) => other !== undefined && other !== served);
    this.#store()?.put(known.key, served, Date.now());
    Object.assign(known, { current: served, confirmed: true });
    if (earlier === undefined) return;
    if (known.used.size > 0) this.#changes++;
    const message = `${id} is now answered by ${served}, not ${earlier}. Its earlier replies are asked for again.`;
    this.#emit({ type: "warning", message });
  }

  #knownOf({ id, server }: ModelIdentity): Known {
    return getOrCreate(this.#known, `${id} ${server}`, () => {
      const key = digestOf({ servedAs: id, server });
      return {
        key,
        current: this.#store()?.get(key, 0)?.value as string | undefined,
        confirmed: false,
        used: new Set(),
      };
    });
  }
}

/** llama.cpp names a model by its path, which has no place in a measurement. A digest tells two folders apart. */
function withoutFolder(served: string): string {
  const name = served.replace(/^(?:[/~.]|[a-z]:).*[/\\]|^\//i, "");
  return excerpt(name, 200) + (name === served ? "" : `@${digestOf(served).slice(-6)}`);
}
