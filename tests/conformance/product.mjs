// The built package, or the debug binary that KNOWNAFTER_NATIVE names.
export const product = await import(process.env.KNOWNAFTER_NATIVE ? "./native.mjs" : "knownafter");
