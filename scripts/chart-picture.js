// A chart's drawing as an SVG file that stands alone, for the docs. A large chart is shown as its outline.

/** @import { Box, Drawing, DrawnState, DrawnTransition, Way } from '../src/web/inspector/drawing.ts' */

const { round } = Math;
const LINE = 15;
const STYLE = `
text { font: 600 14px system-ui, sans-serif; fill: #1c1c22; text-anchor: middle; dominant-baseline: central }
rect { fill: #fff; stroke: #8b8b99 }
.group rect { fill: #5b50e0; fill-opacity: 0.05; stroke: #c4c4d0 }
.group text { fill: #55555f; text-anchor: start }
.label text { font-size: 11px; font-weight: 400 }
.label rect, svg > rect { stroke: none }
polyline { fill: none; stroke: #6d6d7a; marker-end: url(#head) }
marker path, circle { fill: #6d6d7a }
`;

/**
 * Nothing is escaped, since all text is names from the code.
 * @type {(name: string, attributes: object, ...content: (string | string[])[]) => string}
 */
function element(name, attributes, ...content) {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${value}"`);
  return `<${name}${written.join('')}>${content.flat().join('')}</${name}>`;
}

const rectangle = (/** @type {Box} */ { x, y, width, height }) =>
  element('rect', { x: round(x), y: round(y), width: round(width), height: round(height), rx: 8 });

/** @param {DrawnState} state */
function stateOf(state) {
  const { name, x, y, width, height, compound, initial } = state;
  const [left, top] = compound ? [14, 17] : [width / 2, height / 2];
  return element(
    'g',
    { class: compound ? 'group' : 'state' },
    rectangle(state),
    element('text', { x: round(x + left), y: round(y + top) }, name),
    initial ? element('circle', { cx: round(x + 2), cy: round(y + 2), r: 4.5 }) : [],
  );
}

const arrowOf = (/** @type {Way | DrawnTransition} */ { points }) =>
  element('polyline', { points: points.map(({ x, y }) => `${round(x)},${round(y)}`).join(' ') });

const labelOf = (/** @type {DrawnTransition} */ { label }) =>
  element(
    'g',
    { class: 'label' },
    rectangle(label),
    label.lines.map(({ text }, index) =>
      element(
        'text',
        { x: round(label.x + label.width / 2), y: round(label.y + 2 + (index + 0.5) * LINE) },
        text,
      ),
    ),
  );

/** @param {Drawing} drawing */
export function pictureOf(drawing) {
  const { outline, drawn } = drawing;
  const { width, height, states } = outline ?? drawing;
  const size = { width: round(width), height: round(height) };
  const head = { id: 'head', markerWidth: 8, markerHeight: 8, refX: 8, refY: 4, orient: 'auto' };
  const picture = element(
    'svg',
    { xmlns: 'http://www.w3.org/2000/svg', ...size, viewBox: `0 0 ${size.width} ${size.height}` },
    element('style', {}, STYLE),
    element('marker', head, element('path', { d: 'M0 0L8 4L0 8Z' })),
    element('rect', size),
    states.map(stateOf),
    (outline?.ways ?? drawn).map(arrowOf),
    outline ? [] : drawn.map(labelOf),
  );
  return `${picture}\n`;
}
