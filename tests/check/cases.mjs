import { fileURLToPath } from "node:url";
import { readCase } from "../conformance/case.mjs";

export const casePath = (name) => fileURLToPath(new URL(`../conformance/cases/${name}.txtar`, import.meta.url));

export const filesAt = (name, step) => readCase(casePath(name)).steps[step - 1].files;
