import { createHash } from 'node:crypto';
import { raw } from 'hono/html';
import { type Content, markup } from '../markup.js';

const STYLE = `
:root { color-scheme: light dark; --paper: #fff; --ink: #1a1a1a; --muted: #595959; --rule: #dcdcdc; --tint: #f4f4f2;
  --link: #005a8f; --alert: #b3261e; --flag: #ffe9a8; --block: #b84a00; --open: #cfe5f3; }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #16181b; --ink: #e9e9e7; --muted: #a9adb3; --rule: #383c42; --tint: #22252a;
    --link: #7cc0ee; --alert: #ff8a80; --flag: #574500; --block: #ff9752; --open: #24465c; }
  .pen0 { color: #4aa8e0; } .pen1 { color: #f07f2e; } .pen2 { color: #2fc49a; } .pen5 { color: #d5d5d5; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 62rem; padding: 2rem 1rem 4rem; background: var(--paper); color: var(--ink);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { font: bold clamp(1.45rem, 4.5vw, 2.1rem)/1.22 Georgia, serif; margin: .4rem 0 .8rem; max-width: 52rem; }
h2 { font: bold 1.4rem/1.25 Georgia, serif; margin: 3rem 0 .5rem; padding-top: 1rem; border-top: 2px solid var(--ink); }
h3 { font-size: 1.05rem; margin: 1.8rem 0 .3rem; }
p, li, dd { max-width: 46rem; }
a { color: var(--link); }
code, pre { font-family: ui-monospace, monospace; font-size: .9em; overflow-wrap: anywhere; }
input, select, textarea, button { font: inherit; max-width: 100%; padding: .35rem .5rem; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 1px; }
.muted, .note { color: var(--muted); }
.note { font-size: .85rem; margin: .35rem 0; max-width: none; }
.flag { background: var(--flag); font-weight: bold; max-width: none; padding: .5rem .8rem; }
.scroll { overflow-x: auto; margin: .8rem 0; position: relative; }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums; }
th, td { border-bottom: 1px solid var(--rule); padding: .35rem .6rem; text-align: left; }
thead th { border-bottom-color: var(--ink); vertical-align: bottom; }
`;

export interface Page {
  readonly title: string;
  /** The label of made-up data. */
  readonly sample?: string;
  readonly style: string;
  readonly script?: string;
  readonly body: Content;
}

/** One file, whose own policy forbids it any request. */
export function page({ title, sample, style, script, body }: Page): string {
  const scripts = script ? `; script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'` : '';
  return String(markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'self'; img-src data:; style-src 'unsafe-inline'${scripts}">
<link rel="icon" href="data:,">
<title>${sample && 'Sample data: '}${title}</title>
<style>${raw(STYLE + style)}</style>
</head>
<body>
<main>
${sample && markup`<p class="flag">${sample}</p>`}
${body}
</main>
${script && markup`<script>${raw(script)}</script>`}
</body>
</html>
`);
}
