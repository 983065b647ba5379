/** Brings the examples in a page of the manual to life. */
import { defineExample } from "../../pkg-js/src/embed/element.ts";
import { startWorker } from "./engine.ts";
import { restoreTheme } from "./theme.ts";

restoreTheme();
defineExample({ startWorker, playground: "./" });
