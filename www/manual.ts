/** Builds pages of the manual into the site: a comment such as `<!-- docs/x.md -->` becomes that file's HTML. */
import { readFile } from "node:fs/promises";
import remarkKnownafter from "knownafter/remark";
import rehypeSlug from "rehype-slug";
import rehypeStringify from "rehype-stringify";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import remarkRehype from "remark-rehype";
import { unified } from "unified";
import type { Plugin } from "vite";

const markdown = unified()
  .use(remarkParse)
  .use(remarkGfm)
  .use(remarkKnownafter)
  .use(remarkRehype)
  .use(rehypeSlug)
  .use(rehypeStringify);

export function manualPages(): Plugin {
  return {
    name: "manual-pages",
    async transformIndexHtml(html) {
      const [comment, path] = /<!-- (docs\/\S+\.md) -->/.exec(html) ?? [];
      if (!comment || !path) return html;
      const page = await markdown.process({ path, value: await readFile(new URL(`../${path}`, import.meta.url)) });
      return html.replace(comment, () => String(page));
    },
  };
}
