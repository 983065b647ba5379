/** What went wrong: diagnostics, a failed plan, and an engine that gave no answer. */

import { errorsOf } from "../common/report.ts";
import type { Diagnostic } from "../types.ts";
import type { Session } from "./model/session.ts";
import { Prose, SourceLink } from "./parts.tsx";
import { useAfterDelay } from "./use-after-delay.ts";

const MOST_LISTED = 50;
const SLOW_AFTER_MS = 1500;

/** Shown in place of the plan. */
export function Failure({ session, errors }: { session: Session; errors: Diagnostic[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a pane that scrolls must be reachable by keyboard.
    <section class="failure" tabIndex={0} aria-label="Why the plan fails">
      {errors.slice(0, MOST_LISTED).map((error, index) => (
        <div class="error" key={index}>
          <p>
            <strong>
              <span class="tone-delete">Error:</span> {error.summary}
            </strong>{" "}
            <SourceLink session={session} location={error.location} />
          </p>
          <p>
            <Prose text={error.detail} />
          </p>
          {error.values.map((value) => (
            <p key={value} class="tone-quiet">
              {value}
            </p>
          ))}
          <CausesAndAdvice session={session} diagnostic={error} />
        </div>
      ))}
    </section>
  );
}

function CausesAndAdvice({ session, diagnostic }: { session: Session; diagnostic: Diagnostic }) {
  const { causes, advice } = diagnostic;
  return (
    <>
      {causes && (
        <ul class="error-causes">
          {causes.map(({ message, location }, index) => (
            <li key={index}>
              <Prose text={message} /> <SourceLink session={session} location={location} />
            </li>
          ))}
        </ul>
      )}
      {advice && (
        <p>
          <Prose text={advice} />
        </p>
      )}
    </>
  );
}

/** The diagnostics of the text as it is now, below the editor. */
export function Problems({ session }: { session: Session }) {
  const run = session.latest.value;
  const [failedApply] = run?.applied.slice(-1).flatMap(errorsOf) ?? [];
  const all = run?.report.diagnostics ?? [];
  const repeated = all.some(({ summary }) => summary === failedApply?.summary);
  // The errors of a plan that is on view are shown there, in full.
  const diagnostics = session.stale.value ? all : all.filter(({ severity }) => severity === "warning");
  const [step, before] = [session.step.value, session.scenario.value.current];
  const showApply = failedApply && !repeated && !step.note;
  if (diagnostics.length === 0 && !showApply) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a pane that scrolls must be reachable by keyboard.
    <ul class="problems" aria-label="Problems" tabIndex={0}>
      {showApply && (
        <li class="warning">
          <strong>Step {before} did not apply in full</strong> {failedApply.summary}.{" "}
          <Prose text={failedApply.detail} />
        </li>
      )}
      {diagnostics.slice(0, MOST_LISTED).map((diagnostic, index) => (
        <li key={index} class={diagnostic.severity}>
          <strong>
            {diagnostic.severity === "error" ? "Error" : "Warning"}: {diagnostic.summary}
          </strong>{" "}
          <SourceLink session={session} location={diagnostic.location} /> <Prose text={diagnostic.detail} />
          <CausesAndAdvice session={session} diagnostic={diagnostic} />
        </li>
      ))}
    </ul>
  );
}

/** Says when the plan on view is not that of the text, and offers a way out of a long or failed run. */
export function EngineStatus({ session }: { session: Session }) {
  const slow = useAfterDelay(session.busy.value, SLOW_AFTER_MS);
  const failure = session.failure.value;
  const waiting = slow && (session.shown.value || failure);
  return (
    <div class="engine-status" role="status">
      {waiting ? (
        <p>
          Still planning…
          <button type="button" onClick={() => session.engine.stop()}>
            Stop
          </button>
        </p>
      ) : failure ? (
        <p>
          {failure}
          <button type="button" onClick={() => session.replan()}>
            Try again
          </button>
        </p>
      ) : (
        session.stale.value && (
          <p>
            <strong>Stale.</strong> This is the last good plan; the source has an error.
          </p>
        )
      )}
    </div>
  );
}
