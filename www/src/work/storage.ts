/** Saved work: one localStorage entry for each piece, so that neither a link nor another tab can overwrite it. */
import type { Scenario } from "../../../pkg-js/src/views/model/scenario.ts";
import { fromStored, toStored } from "../../../pkg-js/src/views/model/stored.ts";

/** An entry is the time of saving in milliseconds, a space, and a stored scenario. */
const PREFIX = "knownafter:work:";

export interface Work {
  id: string;
  savedAt: number;
  scenario: Scenario;
}

export const newWorkId = (): string => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Whether it could be saved: storage may be full or blocked. */
export function saveWork(id: string, scenario: Scenario): boolean {
  try {
    const stored = toStored(scenario);
    // What could not be read back must not replace what can.
    fromStored(stored);
    localStorage.setItem(PREFIX + id, `${Date.now()} ${stored}`);
    return true;
  } catch {
    return false;
  }
}

export function deleteWork(id: string): void {
  localStorage.removeItem(PREFIX + id);
}

/** The newest first. An entry that this release cannot read is left out, and left alone. */
export function savedWork(): Work[] {
  const read = (key: string): Work => {
    const entry = localStorage.getItem(key) ?? "";
    const scenario = fromStored(entry.slice(entry.indexOf(" ") + 1));
    return { id: key.slice(PREFIX.length), savedAt: Number.parseInt(entry, 10), scenario };
  };
  return orNothing(() => Object.keys(localStorage))
    .filter((key) => key.startsWith(PREFIX))
    .flatMap((key) => orNothing(() => [read(key)]))
    .sort((a, b) => b.savedAt - a.savedAt);
}

function orNothing<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}
