import type { VNode } from "preact";
import type { AnswerEvidence, FileEvidence, TranscriptEntry } from "../../src/core/measurement.ts";
import { plural } from "../../src/core/text.ts";
import { resultsOf } from "../../src/score/scores.ts";

/** Fenced code, and lines of a table or a diagram. They lose their meaning when they wrap. */
const SHAPED = /(^ *```.*\n[\s\S]*?(?:^ *```|(?![\s\S]))|^(?: *\|.*|.*[\u2500-\u257f].*)$)/m;

/** Text as it was written, since that is what the judge read. With `code`, no line of it wraps. */
export function Text({ text, code }: { text: string; code?: boolean }): VNode {
  const parts = code ? ["", text] : text.split(SHAPED);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take focus (WCAG 2.1.1)
    <div class="text" dir="auto" tabIndex={0}>
      {text.trim() === "" ? (
        <i>No text.</i>
      ) : (
        parts.map((part, index) =>
          index % 2 ? (
            <span key={index} class="shaped">
              {part}
            </span>
          ) : (
            part
          ),
        )
      )}
    </div>
  );
}

interface AnswerProps {
  title: string;
  /** Absent in an imported run that only the other arm has. */
  answer: AnswerEvidence | undefined;
  checks: string[];
  better: boolean;
  /** Whether the transcript starts open. */
  traced: boolean;
}

export function Answer({ title, answer, checks, better, traced }: AnswerProps): VNode {
  const output = answer?.tokens.output ?? null;
  return (
    <div class={`answer ${better ? "won" : ""}`}>
      <h4>
        {title} {better && <span class="tag better">better</span>}{" "}
        {output !== null && <small>{plural(output, "token")}</small>}
      </h4>
      {answer ? (
        <AnswerBody answer={answer} checks={checks} traced={traced} />
      ) : (
        <p class="remark">
          This arm has no such run. It is missing, not failed: each arm is scored on the runs that it has.
        </p>
      )}
    </div>
  );
}

function AnswerBody({ answer, checks, traced }: { answer: AnswerEvidence; checks: string[]; traced: boolean }): VNode {
  const { files, deleted = [], transcript, uncut_characters: uncut } = answer;
  const results = resultsOf(answer, checks);
  return (
    <>
      {answer.unrecorded ? (
        <p class="remark">The answer was not recorded, only its grades.</p>
      ) : (
        <Text text={answer.text} />
      )}
      {uncut !== undefined && (
        <p class="remark">Cut to keep the measurement small. The whole answer had {plural(uncut, "character")}.</p>
      )}
      {files.map((file) => (
        <FileText key={file.path} label="Wrote" file={file} open={files.length === 1} />
      ))}
      {deleted.map((path) => (
        <p key={path} class="remark">
          Deleted <code>{path}</code>
        </p>
      ))}
      {!transcript && <p class="remark">No transcript was recorded.</p>}
      {transcript && transcript.length > 0 && (
        <details class="file transcript" open={traced}>
          <summary>
            Transcript <small>{plural(transcript.length, "message")}</small>
          </summary>
          <Text text={transcript.map((entry) => `[${speaker(entry)}]\n${entry.text}`).join("\n\n")} />
        </details>
      )}
      {results.length > 0 && (
        <details class="file">
          <summary>
            Every result{" "}
            <small>
              {results.filter(({ pass }) => pass).length} of {results.length} passed
            </small>
          </summary>
          <ul class="checks">
            {results.map(({ criterion, pass, reasoning }, index) => (
              <li key={index}>
                <b class={pass ? "win" : "loss"}>{pass ? "passed" : "failed"}</b>{" "}
                <span dir="auto">
                  {criterion} {reasoning && <small class="line">{reasoning}</small>}
                </span>
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

function speaker({ role, tool }: TranscriptEntry): string {
  return tool === undefined ? role : role === "tool" ? `result of ${tool}` : `call to ${tool}`;
}

export function FileText({ label, file, open }: { label: string; file: FileEvidence; open: boolean }): VNode {
  const { path, size_bytes: size, text, type, extracted } = file;
  return (
    <details class="file" open={open}>
      <summary>
        {label} <code>{path}</code> <small>{[type, plural(size, "byte")].filter(Boolean).join(", ")}</small>
      </summary>
      {text === null && (
        <p class="remark">{extracted ? "A binary file. This is its text:" : "A binary file, not shown."}</p>
      )}
      {(text !== null || extracted) && (
        <Text text={text ?? extracted ?? ""} code={text !== null && !/\.(md|txt)$/i.test(path)} />
      )}
    </details>
  );
}
