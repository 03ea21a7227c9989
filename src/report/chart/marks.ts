import { symbol, symbolCircle, symbolCross, symbolDiamond, symbolSquare, symbolStar, symbolTriangle } from 'd3-shape';
import { type Markup, markup } from '../markup.js';

const INK = '#1a1a1a';
export const MUTED = '#595959';
const RULE = '#dcdcdc';
export const PAPER = '#ffffff';

// Okabe and Ito's colours, less yellow, which is lost on white. Shapes tell the lines apart in grey as well.
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#333333', '#56b4e9'];
const SHAPES = [symbolCircle, symbolSquare, symbolTriangle, symbolDiamond, symbolCross, symbolStar];

export const MAX_LINES = 12;

/** Marks paint with `currentColor`, so that a page can recolour a whole line by its class. */
export interface Pen {
  readonly attributes: Markup;
  readonly shape: (size: number) => string;
}

export function penFor(index: number): Pen {
  const colour = index % COLOURS.length;
  const type = SHAPES[index % SHAPES.length] ?? symbolCircle;
  return {
    attributes: markup`class="pen${colour}" color="${COLOURS[colour]}"`,
    shape: (size) => symbol(type, size).digits(1)() ?? '',
  };
}

export const INK_PEN: Pen = { ...penFor(0), attributes: markup`class="ink" color="${INK}"` };
export const MUTED_PEN: Pen = { ...penFor(0), attributes: markup`class="muted" color="${MUTED}"` };

export const px = (value: number): number => Math.round(value * 10) / 10;

export function dot(pen: Pen, x: number, y: number, size: number, isHollow = false): Markup {
  const paint = isHollow
    ? markup`class="hollow" fill="${PAPER}" stroke="currentColor" stroke-width="1.1"`
    : markup`fill="currentColor"`;
  return markup`<path transform="translate(${px(x)} ${px(y)})" d="${pen.shape(size)}" ${paint}/>`;
}

export interface TextStyle {
  readonly size?: number;
  readonly anchor?: 'middle' | 'end';
  readonly bold?: boolean;
  readonly muted?: boolean;
  /** Keeps lines and hatching from running through the letters. */
  readonly halo?: boolean;
}

export function text(content: Markup | string, x: number, y: number, style: TextStyle = {}): Markup {
  const { size = 13, anchor, bold, muted, halo } = style;
  const tone = muted ? markup`class="muted" color="${MUTED}"` : markup`class="ink" color="${INK}"`;
  const outline = halo && markup` stroke="${PAPER}" stroke-width="3.5" stroke-linejoin="round" paint-order="stroke"`;
  return markup`<text x="${px(x)}" y="${px(y)}" font-size="${size}" fill="currentColor" ${tone}${anchor && markup` text-anchor="${anchor}"`}${bold && markup` font-weight="bold"`}${outline}>${content}</text>`;
}

export const rule = (x1: number, y1: number, x2: number, y2: number, strong = false): Markup =>
  markup`<path d="M${px(x1)} ${px(y1)}L${px(x2)} ${px(y2)}" stroke="currentColor" ${strong ? markup`class="muted" color="${MUTED}"` : markup`class="rule" color="${RULE}"`}/>`;

const EMS: readonly (readonly [RegExp, number])[] = [
  [/[ ijlftI.,:;'!|/()[\]]/, 0.28],
  [/[r*-]/, 0.35],
  [/[mwMW%@]/, 0.9],
  [/[A-Z&]/, 0.72],
  [/[ -ɏ†]/, 0.56],
];

/** A little over the width in Arial, which is enough to keep text apart and on the page. */
export const widthOf = (content: string, size: number, bold = false): number =>
  [...content].reduce((sum, letter) => sum + (EMS.find(([letters]) => letters.test(letter))?.[1] ?? 1), 0) *
  size *
  (bold ? 1.09 : 1);

export function wrap(content: string, width: number, size: number, bold = false): string[] {
  const lines: string[] = [];
  for (const word of content.match(/\S{1,40}/gu) ?? []) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && widthOf(longer, size, bold) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** Moves labels, given from the top down, as little as will keep them `gap` apart and between `top` and `bottom`. */
export function spread(wanted: readonly number[], gap: number, top: number, bottom: number): number[] {
  const runs: { start: number; members: number[] }[] = [];
  for (const y of wanted) {
    let members = [y];
    for (;;) {
      const centred = members.reduce((sum, member, i) => sum + member - i * gap, 0) / members.length;
      const start = Math.max(top, Math.min(centred, bottom - (members.length - 1) * gap));
      const above = runs.at(-1);
      if (!above || above.start + above.members.length * gap <= start) {
        runs.push({ start, members });
        break;
      }
      members = [...above.members, ...members];
      runs.pop();
    }
  }
  return runs.flatMap(({ start, members }) => members.map((_, i) => start + i * gap));
}
