// Places a chart's states and arrows with ELK. The chart runs downwards in the order of its source, and the inside
// of a compound state runs to the right, so that the whole has the shape of a screen. ELK cannot route through a
// change of direction, so each compound state is laid out by itself, and arrows are cut into legs that meet at ports.

/** @import { ElkExtendedEdge, ElkNode, ElkPort } from 'elkjs' */
/** @import { Box, Point } from '../src/web/inspector/drawing.ts' */
/** @typedef {{ width: number, height: number }} Size */
/** @typedef {Size & { path: string, compound: boolean }} State */
/** @typedef {{ id: string, source: string, target: string, label?: Size }} Arrow */
/** @typedef {{ id: string, side: string, on: string, crosses: boolean }} Port */
/** @typedef {{ node: ElkNode, inner: Map<string, Level> }} Level */

const OPTIONS = {
  'elk.algorithm': 'layered',
  'elk.separateConnectedComponents': 'false',
  'elk.portConstraints': 'FIXED_SIDE',
  'elk.spacing.nodeNode': '22',
  'elk.spacing.edgeNode': '12',
  'elk.spacing.edgeEdge': '10',
  'elk.spacing.edgeLabel': '0',
  'elk.layered.spacing.nodeNodeBetweenLayers': '16',
  'elk.layered.spacing.edgeNodeBetweenLayers': '14',
  'elk.layered.spacing.edgeEdgeBetweenLayers': '8',
  'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
};

/** A state's path, then those of the states around it. The last is the root's, which is empty. */
const lineOf = (/** @type {string} */ path) => [
  ...path.split('.').map((_, index, keys) => keys.slice(0, keys.length - index).join('.')),
  '',
];

const membersOf = (/** @type {string} */ path, /** @type {State[]} */ states) =>
  states.filter((state) => lineOf(state.path)[1] === path);

/** @type {(path: string, arrows: Arrow[]) => boolean} */
const hasArrowsWithin = (path, arrows) =>
  arrows.some(({ source, target }) => lineOf(source).includes(path, 1) && lineOf(target).includes(path, 1));

/**
 * Compound states are wide, so they are stacked. States that no arrow joins share a layer, and so stand in a row.
 * @type {(path: string, states: State[], arrows: Arrow[]) => boolean}
 */
const runsDown = (path, states, arrows) =>
  path === '' ||
  !hasArrowsWithin(path, arrows) ||
  membersOf(path, states).filter(({ compound }) => compound).length > 1;

/**
 * Each leg points from the state that comes first, whichever way its arrow does.
 * @param {Arrow} arrow
 * @param {State[]} states
 * @param {(path: string) => boolean} isDownwards
 */
function cut({ id, source, target, label }, states, isDownwards) {
  const indexOf = (/** @type {string} */ path) => states.findIndex((state) => state.path === path);
  const backwards = indexOf(target) < indexOf(source);
  const [upper, lower] = backwards ? [lineOf(target), lineOf(source)] : [lineOf(source), lineOf(target)];
  const common = upper.slice(1).find((path) => lower.includes(path, 1)) ?? '';
  const stopsOf = (/** @type {string[]} */ line, /** @type {string} */ side) =>
    line.slice(0, line.indexOf(common)).map((on, index) => ({
      id: `${id} ${side} ${on}`,
      side: side === 'SOUTH' && index > 0 && !isDownwards(on) ? 'EAST' : side,
      on,
      crosses: index > 0,
    }));
  const out = stopsOf(upper, isDownwards(common) ? 'SOUTH' : 'EAST');
  const into = stopsOf(lower, isDownwards(common) ? 'NORTH' : 'WEST').toReversed();
  const ports = [...out, ...into];
  // An arrow that ends at a simple state needs no port there.
  const ends = ports.map((port) => (states[indexOf(port.on)]?.compound ? port.id : port.on));
  const containers = [...out.slice(1).map(({ on }) => on), common, ...into.slice(0, -1).map(({ on }) => on)];
  const legs = containers.map((within, index) => ({
    within,
    id: `${id} ${index}`,
    sources: ends.slice(index, index + 1),
    targets: ends.slice(index + 1, index + 2),
    labels:
      within === common && label
        ? [{ ...label, text: id, layoutOptions: { 'elk.edgeLabels.inline': 'true' } }]
        : [],
  }));
  return { id, backwards, legs, ports: ports.filter((port) => ends.includes(port.id)) };
}

/**
 * Ports that the inside has placed keep their places. The others are spread between them, in the order of their labels or other ends.
 * @param {ElkNode} outside
 * @param {ElkNode | undefined} inside
 * @param {ElkExtendedEdge[]} edges
 * @returns {ElkPort[]}
 */
const settlePorts = ({ ports = [], width = 0, height = 0 }, inside, edges) =>
  ['NORTH', 'SOUTH', 'WEST', 'EAST'].flatMap((side) => {
    const [axis, length] = side.endsWith('TH')
      ? /** @type {const} */ (['x', width])
      : /** @type {const} */ (['y', height]);
    const aimOf = (/** @type {ElkPort} */ { id }) => {
      const edge = edges.find(({ sources, targets }) => [...sources, ...targets].includes(id));
      const otherEnd = edge?.sections?.[0]?.[edge.sources.includes(id) ? 'endPoint' : 'startPoint'];
      return (edge?.labels?.[0] ?? otherEnd)?.[axis] ?? 0;
    };
    const row = ports
      .filter((port) => port.layoutOptions?.['elk.port.side'] === side)
      .toSorted((a, b) => aimOf(a) - aimOf(b));
    const fixed = [0, ...row.map(({ id }) => inside?.ports?.find((port) => port.id === id)?.[axis]), length];
    return row.map((port, index) => {
      const before = fixed.findLastIndex((place, at) => place !== undefined && at <= index + 1);
      const after = fixed.findIndex((place, at) => place !== undefined && at >= index + 1);
      const [from = 0, to = 0] = [fixed[before], fixed[after]];
      return { ...port, [axis]: from + ((to - from) * (index + 1 - before)) / (after - before || 1) };
    });
  });

const elkPort = (/** @type {Port} */ { id, side }) => ({
  id,
  width: 0,
  height: 0,
  layoutOptions: { 'elk.port.side': side },
});

/**
 * @param {State[]} states A parent comes before its children.
 * @param {Arrow[]} arrows
 */
export async function layOut(states, arrows) {
  const engine = new (await import('elkjs')).default.default();
  const isDownwards = (/** @type {string} */ path) => runsDown(path, states, arrows);
  // With no label between two states, their arrow needs room of its own.
  const spacing = arrows.some(({ label }) => label)
    ? {}
    : { 'elk.layered.spacing.nodeNodeBetweenLayers': '30' };
  const cuts = arrows.map((arrow) => cut(arrow, states, isDownwards));
  const portsOn = (/** @type {string} */ path) =>
    cuts.flatMap(({ ports }) => ports).filter(({ on }) => on === path);

  /** @type {(path: string) => Promise<Level>} */
  async function layOutInside(path) {
    const members = membersOf(path, states);
    const inner = new Map();
    for (const member of members)
      if (member.compound) inner.set(member.path, await layOutInside(member.path));
    const edges = cuts.flatMap(({ legs }) => legs).filter(({ within }) => within === path);
    const direction = isDownwards(path) ? 'DOWN' : 'RIGHT';
    // Where arrows come in from above, the name stands beside the states and not over them.
    const nameWidth = states.find((state) => state.path === path)?.width ?? 12;
    const padding = `[${isDownwards(path) ? `top=12,left=${nameWidth + 10}` : 'top=32,left=12'},bottom=12,right=12]`;
    const arrange = async (/** @type {ElkNode[]} */ children) => {
      const ports = portsOn(path)
        .filter(({ crosses }) => crosses)
        .map(elkPort);
      const layoutOptions = { ...OPTIONS, ...spacing, 'elk.direction': direction, 'elk.padding': padding };
      const { children: [node] = [] } = await engine.layout(
        structuredClone({
          id: '#around',
          children: [{ id: '#inside', children, edges, ports, layoutOptions }],
        }),
      );
      return /** @type {ElkNode} */ (node);
    };

    const children = members.map((member) => {
      const { width, height } = inner.get(member.path)?.node ?? member;
      const layoutOptions = { 'elk.portConstraints': member.compound ? 'FIXED_SIDE' : 'FREE' };
      return { id: member.path, width, height, ports: portsOn(member.path).map(elkPort), layoutOptions };
    });
    let node = await arrange(children);
    // Ports that stay put can change the arrangement, so they are settled twice.
    for (let round = 0; round < 2 && inner.size > 0; round++) {
      const { children: placed = [], edges: routed = [] } = node;
      const layoutOptions = { 'elk.portConstraints': 'FIXED_POS' };
      node = await arrange(
        placed.map((child) =>
          inner.has(child.id)
            ? { ...child, layoutOptions, ports: settlePorts(child, inner.get(child.id).node, routed) }
            : child,
        ),
      );
    }
    return { node, inner };
  }

  /** @type {Map<string, Box>} */
  const boxes = new Map();
  /** @type {Map<string, Point[]>} */
  const lines = new Map();
  /** @type {(level: Level, origin: Point) => void} */
  function collect({ node, inner }, origin) {
    const moved = (/** @type {Partial<Point>} */ { x = 0, y = 0 }) => ({
      x: Math.round(origin.x + x),
      y: Math.round(origin.y + y),
    });
    const boxOf = (/** @type {Partial<Box>} */ box) => ({
      ...moved(box),
      width: Math.round(box.width ?? 0),
      height: Math.round(box.height ?? 0),
    });
    for (const child of node.children ?? []) {
      boxes.set(child.id, boxOf(child));
      const level = inner.get(child.id);
      if (level) collect(level, moved(child));
    }
    for (const { id, sections = [], labels = [] } of node.edges ?? []) {
      lines.set(
        id,
        sections
          .flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint])
          .map(moved),
      );
      for (const label of labels) boxes.set(String(label.text), boxOf(label));
    }
  }
  const whole = await layOutInside('');
  collect(whole, { x: 0, y: 0 });

  return {
    size: { width: Math.round(whole.node.width ?? 0), height: Math.round(whole.node.height ?? 0) },
    /** Of a state by its path, or of an arrow's label by the arrow's id. */
    boxOf: (/** @type {string} */ id) => /** @type {Box} */ (boxes.get(id)),
    pointsOf(/** @type {string} */ arrow) {
      const { legs = [], backwards } = cuts.find(({ id }) => id === arrow) ?? {};
      const points = legs.flatMap(({ id }, index) => lines.get(id)?.slice(Math.sign(index)) ?? []);
      return backwards ? points.toReversed() : points;
    },
  };
}
