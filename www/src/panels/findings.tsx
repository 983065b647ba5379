/** The traps in the configuration, each with the fixes that were shown to remove it. */
import { type Answer, Chain, failed, Prose, SourceLink, singleClick } from "#views";
import "../styles/panel-contents.css";
import type { CheckResult, Finding, FindingRule } from "knownafter";
import { Diff } from "../diff.tsx";
import { fileChanges } from "../work/changes.ts";
import type { OpenWork } from "../work/open-work.ts";
import type { PanelProps } from "./panels.tsx";

const RULES: Record<FindingRule, string> = {
  "needless-change": "A needless change",
  "early-read": "A read that runs too early",
  "second-apply": "One apply is not enough",
  "perpetual-diff": "The plan never settles",
  "unknown-expansion": "Instances cannot be counted",
  "unknown-provider": "A provider loses its configuration",
  "competing-owners": "Two resources own one thing",
  "moving-lookup": "A lookup's answer moves",
  "index-shift": "Indexes shift",
  "missing-move": "A move is missing",
  "apply-fails": "The apply fails",
};

export function Findings({ work, run, check }: PanelProps & { check: Answer<CheckResult> }) {
  const { answer, failure, pending } = check;
  if (!answer?.findings.length) {
    if (pending) return <p class="empty">Trying the first apply, the plan after it, and a change to each resource…</p>;
    if (failure) return <p class="empty">{failure}</p>;
    if (!answer || failed(answer)) return <p class="empty">Nothing can be checked until the errors are corrected.</p>;
    return (
      <p class="empty">
        <strong>No traps found</strong>
        knownafter tried the first apply, the plan after it, and a change to each resource that a read depends on.
      </p>
    );
  }
  // A fix holds whole files, so one made for older text would undo what was typed since.
  const current = !pending && run.input.files === work.session.step.value.files;
  return (
    <ul class="findings">
      {answer.findings.map((finding, index) => (
        <FindingItem key={index} work={work} finding={finding} current={current} />
      ))}
    </ul>
  );
}

function FindingItem({ work, finding, current }: { work: OpenWork; finding: Finding; current: boolean }) {
  const { session } = work;
  return (
    <li class="finding">
      <h3>
        <span class={`tag severity ${finding.severity}`}>{finding.severity}</span> {RULES[finding.rule]}{" "}
        <SourceLink session={session} location={finding.location} />
      </h3>
      <p>
        <Prose text={finding.message} />
      </p>
      <p>
        <Prose text={finding.advice} />
      </p>
      {finding.fixes.map((fix) => (
        <div class="fix" key={fix.title}>
          <button
            type="button"
            class="button"
            aria-disabled={!current}
            onClick={singleClick(() => current && session.writeAndReveal(fix.title, fix.files))}
          >
            Apply fix<span class="visually-hidden">: {fix.title}</span>
          </button>
          <p>
            <Prose text={fix.title} />
            {fix.givesUp.map((ordering) => (
              <span class="gives-up" key={ordering}>
                But: <Prose text={ordering} />
              </span>
            ))}
          </p>
          {current &&
            fileChanges(session.step.value.files, fix.files).map((change) => (
              <Diff key={change.path} change={change} />
            ))}
        </div>
      ))}
      {finding.whyNoFix && (
        <p class="hint">
          <Prose text={finding.whyNoFix} />
        </p>
      )}
      <details>
        <summary>
          It happens <Prose text={finding.trigger} />
        </summary>
        <Chain session={session} chain={finding.chain} complete={true} />
      </details>
    </li>
  );
}
