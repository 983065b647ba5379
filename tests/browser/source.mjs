// Imports the page's TypeScript modules, for the tests that need no browser.
import { register } from "tsx/esm/api";

register();

export const source = (path) => import(new URL(`../../${path}`, import.meta.url).href);
