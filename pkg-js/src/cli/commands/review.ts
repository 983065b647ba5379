import { failed } from "../../common/report.ts";
import { InputError } from "../../folder/tree.ts";
import { about } from "../../node.ts";
import { destroys } from "../../review/result.ts";
import type { Review } from "../../review/review.ts";
import { type Command, EXIT, LEVELS, reachesLevel } from "../command.ts";
import type { Arguments } from "../flags.ts";
import { withoutFixTexts } from "../reports/report.ts";
import { reviewAnnotations } from "../reports/review-github.ts";
import { reviewMarkdown } from "../reports/review-markdown.ts";
import { checkedOf, type ShownReview, shared } from "../reports/review-rows.ts";
import { reviewText } from "../reports/review-text.ts";
import { sarifReport } from "../reports/sarif.ts";
import { requestFrom } from "../request.ts";
import { SELECTION_FLAGS, Selection } from "../selection.ts";
import { openCheckout } from "../session.ts";
import { printJson, progress } from "../terminal.ts";

const FORMATS: Record<string, (review: Review) => void | Promise<void>> = {
  text: reviewText,
  json: ({ plans }) =>
    printJson({ plans: plans.map(({ plan }) => ({ ...plan, findings: plan.findings.map(withoutFixTexts) })) }),
  markdown: reviewMarkdown,
  github: reviewAnnotations,
  sarif: async (review) =>
    sarifReport(
      review.plans.map((plan) => checkedOf(plan, review)),
      (await about()).engine,
    ),
};

export const reviewCommand: Command = {
  summary: "Show what a change will do, in every root and environment that it reaches",
  operands: "[DIR]",
  description:
    "Simulates deploying the base revision, by default the merge base with the default branch, and plans the working tree on top. It finds the roots and their variables files by itself. The formats are text, json, markdown, github and sarif. Exits with 2 if a new finding reaches -fail-on, which can also name destroy and unseen.",
  flags: [
    "base",
    "format",
    "fail-on",
    ...SELECTION_FLAGS,
    "environment",
    "var",
    "release",
    "pins",
    "provider-schemas",
    "allow",
    "fetch",
    "threads",
  ],
  examples: [
    "knownafter review",
    "knownafter review -base=HEAD^ -fail-on=error,destroy infra",
    "knownafter review -format=markdown > comment.md",
  ],
  async run(args) {
    const report = args.format(FORMATS);
    const failOn = failureConditions(args);
    const selection = new Selection(args, report === FORMATS.json);
    const checkout = openCheckout(args, args.positionals[0]);
    const { input, pins } = await requestFrom(args, checkout.repository, checkout.folder, { environment: {} });
    const { reviewCheckout } = await import("../../review/review.ts");
    const [base, environment, threads] = [args.value("base"), args.value("environment"), args.count("threads")];
    const whole = await reviewCheckout(checkout, { base, environment, threads, request: { input, pins }, progress });
    const review = selected(whole, selection);
    await report(review);

    const plans = review.plans.map(({ plan }) => plan);
    if (plans.some(failed)) return EXIT.error;
    const holds = (condition: string) =>
      plans.some(({ changes, unseen, findings }) => {
        if (condition === "destroy") return changes.some(destroys);
        return condition === "unseen" ? unseen.length > 0 : reachesLevel(findings, condition);
      });
    return failOn.some(holds) ? EXIT.found : EXIT.ok;
  },
};

function selected(review: Review, { counts, shows }: Selection): ShownReview {
  const hidden = shared(review.plans, ({ plan }) => plan.findings.filter((it) => counts(it) && !shows(it)));
  const plans = review.plans.map((it) => ({ ...it, plan: { ...it.plan, findings: it.plan.findings.filter(shows) } }));
  return { ...review, plans, hiddenNotes: hidden.length };
}

function failureConditions(args: Arguments): string[] {
  const known = [...LEVELS, "destroy", "unseen"];
  const given = args
    .all("fail-on")
    .flatMap((list) => list.split(",").map((word) => word.trim().replace(/^destroys$/, "destroy")));
  const wrong = given.find((word) => !known.includes(word));
  if (wrong !== undefined) throw new InputError(`-fail-on cannot be "${wrong}". It takes ${known.join(", ")}.`);
  return given.length > 0 ? given : ["warning"];
}
