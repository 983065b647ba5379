import { product } from "../conformance/product.mjs";

export const asFiles = (files) => (typeof files === "string" ? { "main.tf": files } : files);

/** The input for planning files, or one text, once they have been deployed with each `«old|new»` at its old value. */
export async function edited(files, more = {}) {
  const at = (side) =>
    Object.fromEntries(
      Object.entries(asFiles(files)).map(([path, text]) => [path, text.replace(/«(.*?)\|(.*?)»/gs, side)]),
    );
  const { state } = await product.apply({ files: at("$1"), ...more });
  return { files: at("$2"), state, ...more };
}
