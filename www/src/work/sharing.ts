/** What a link will hold, what it leaves out, and whether its reader will see the plan that the sender sees. */
import {
  errorsOf,
  messageOf,
  mostRelevant,
  placeOf,
  Replayer,
  type Report,
  type Run,
  type Scenario,
  type Session,
  SYMBOLS,
  timingOf,
  toFragment,
  withoutSecrets,
} from "#views";
import { toMarkdown } from "./markdown.ts";

export interface Sharing {
  /** As it is in the link. */
  scenario: Scenario;
  /** Where a secret was replaced by a made-up value. */
  replaced: string[];
  leftOut: string[];
  /** How the link's plan differs from the sender's, one phrase each. */
  differences: string[];
  link: { url: string } | { refusal: string };
  markdown: string;
  /** Whether the Markdown's plan rests on a state or is a real plan, so that it tells more than the link. */
  quotesPrivatePlan: boolean;
}

/** `asItStands` shares without looking for secrets. */
export async function prepareSharing(session: Session, run: Run, asItStands: boolean): Promise<Sharing> {
  const { engine } = session;
  const own = session.scenario.value;
  const { base, plan } = session.imported.value;
  const { scenario, replaced } = asItStands ? { scenario: own, replaced: [] } : await withoutSecrets(own, engine, base);
  const planOf = async (shared: Scenario) =>
    engine.plan((await new Replayer(engine).upTo(shared, shared.current)).input);
  const linked = await planOf(scenario);

  // A secret may also reach an argument that is not sensitive, and then the sender's plan shows it.
  const showsNoSecret = async () => replaced.length === 0 || (await planOf(own)).text === linked.text;
  const quotesPrivatePlan = (plan !== undefined || base?.state !== undefined) && (await showsNoSecret());
  const report = quotesPrivatePlan ? run.report : linked;
  const chosen = report.explanations.filter(({ address }) => address === session.explanation.value?.address);
  return {
    scenario,
    replaced: [...new Set(replaced.map(({ location, pin }) => (location ? placeOf(location) : `the pin of ${pin}`)))],
    leftOut: leftOut(session),
    differences: differences(run.report, linked),
    link: await toFragment(scenario).then(
      (fragment) => ({ url: location.origin + location.pathname + fragment }),
      (error) => ({ refusal: messageOf(error) }),
    ),
    markdown: toMarkdown(scenario, report, mostRelevant(chosen)),
    quotesPrivatePlan,
  };
}

function leftOut(session: Session): string[] {
  const { base = {}, plan } = session.imported.value;
  return [
    ...(base.state === undefined ? [] : ["the state that you opened"]),
    ...(plan === undefined ? [] : ["the plan that you opened"]),
    ...(base.variableArguments ?? []).flatMap((it) => (it.kind === "var" ? `the value of \`-var ${it.name}\`` : [])),
    ...(base.providerSchemas === undefined ? [] : ["the provider schemas"]),
    ...Object.keys(base.terragrunt?.outputs ?? {}).map((folder) => `the outputs of \`${folder}\``),
    ...Object.keys(base.terragrunt?.environment ?? {}).map((name) => `the environment variable \`${name}\``),
  ];
}

/** Values are not compared, since the made-up ones differ by design. */
function differences(own: Report, linked: Report): string[] {
  const [ownError, linkedError] = [own, linked].map((report) => errorsOf(report)[0]?.summary);
  if (ownError !== linkedError) return [linkedError ? `it fails with "${linkedError}"` : "it does not fail"];
  const [before, after] = [outcomesIn(own), outcomesIn(linked)];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((address) => {
    const [yours = "not listed", theirs = "not listed"] = [before.get(address), after.get(address)];
    return yours === theirs ? [] : `\`${address}\` is ${theirs}, where in yours it is ${yours}`;
  });
}

function outcomesIn({ changes, dataSources }: Report): Map<string, string> {
  return new Map([
    ...changes.map(({ address, symbol }) => [address, SYMBOLS[symbol].outcome] as const),
    ...dataSources.map((it) => [it.address, timingOf([it]).replace(/^(?!not)/, "read during ")] as const),
  ]);
}
