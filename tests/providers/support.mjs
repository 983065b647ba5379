import assert from "node:assert/strict";
import { product } from "../conformance/product.mjs";

const inputOf = (source, more) => ({ ...more, files: { "main.tf": source, ...more.files } });
export const errors = (result) => result.diagnostics.filter((d) => d.severity === "error").map((d) => d.summary);

export const attempt = (source, more = {}) => product.plan(inputOf(source, more));

export async function plan(source, more = {}) {
  const result = await attempt(source, more);
  assert.deepEqual(errors(result), []);
  return result;
}

export async function apply(source, more = {}) {
  const result = await product.apply(inputOf(source, more));
  assert.deepEqual(errors(result), []);
  return result.state;
}

/** The plan for `after`, once `before` is applied. */
export const edit = async (before, after, more = {}) => plan(after, { ...more, state: await apply(before, more) });

export const symbols = (result) => result.changes.map(({ symbol, address }) => `${symbol} ${address}`);
export const output = (result, name = "it") => result.json.output_changes[name].after;
export const planned = (result) => result.json.resource_changes[0].change.after;
export const applied = async (source, more) => JSON.parse(await apply(source, more)).outputs.it.value;
