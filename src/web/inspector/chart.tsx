import './chart.css';
import { Maximize, ZoomIn, ZoomOut } from 'lucide-react';
import type { StateValue } from 'xstate';
import { Segments } from '../ui/segments.tsx';
import { createStored, useStored } from '../ui/stored.ts';
import type { Drawing, DrawnState, DrawnTransition, Point, Way } from './drawing.ts';
import { isIn, toneOf } from './moves.ts';
import { useZoom } from './use-zoom.ts';

const CORNER = 9;
const LINE = 15;

const wantsDetail = createStored('muster.chart-detail', false);

interface Props {
  drawing: Drawing;
  state: StateValue;
  /** Where the actor has been, and by which transitions. */
  trail: { states: StateValue[]; transitions: Set<string | undefined> };
  /** The transitions that led to `state`. */
  taken: Set<string | undefined>;
  picked: string | null;
  onPick: (path: string | null) => void;
}

export function Chart({ drawing, state, trail, taken, picked, onPick }: Props) {
  const detailed = useStored(wantsDetail);
  const outline = detailed ? null : drawing.outline;
  const { width, height, states } = outline ?? drawing;
  const lit = states.find(({ compound, path }) => !compound && isIn(state, path));
  const { frame, transform, controls } = useZoom(width, height, lit);
  const all = outline?.ways ?? drawing.drawn.map((each) => ({ ...each, transitions: [each.id] }));
  const markOf = ({ transitions }: Way) =>
    transitions.some((id) => taken.has(id))
      ? 'taken'
      : transitions.some((id) => trail.transitions.has(id))
        ? 'trail'
        : 'idle';
  const meaningOf = ({ transitions }: Way) =>
    drawing.drawn
      .filter(({ id }) => transitions.includes(id))
      .map(
        ({ source, target, label }) =>
          `${source} → ${target}: ${label.lines.map(({ text }) => text).join(' ')}`,
      )
      .join('\n');
  // SVG paints in order, and what is lit belongs on top.
  const arrows = ['idle', 'trail', 'taken'].flatMap((mark) => all.filter((each) => markOf(each) === mark));
  return (
    <div className="chart" data-tone={toneOf(state)}>
      <svg ref={frame} aria-label="State chart">
        <g transform={transform}>
          {states.map((drawn) => (
            <State
              key={drawn.path}
              drawn={drawn}
              active={isIn(state, drawn.path)}
              visited={trail.states.some((each) => isIn(each, drawn.path))}
              picked={picked === drawn.path}
              onPick={() => onPick(picked === drawn.path ? null : drawn.path)}
            />
          ))}
          {arrows.map((arrow) => (
            <Arrow key={arrow.id} arrow={arrow} mark={markOf(arrow)} meaning={meaningOf(arrow)} />
          ))}
        </g>
      </svg>
      <div className="chart-zoom">
        {drawing.outline && (
          <Segments
            options={[
              [false, 'Outline'],
              [true, 'Events'],
            ]}
            value={detailed}
            onChange={(chosen) => wantsDetail.set(chosen)}
          />
        )}
        <button
          type="button"
          className="icon-button"
          aria-label="Zoom in"
          onClick={() => controls.current.scale(1.3)}
        >
          <ZoomIn />
        </button>
        <button
          type="button"
          className="icon-button"
          aria-label="Zoom out"
          onClick={() => controls.current.scale(1 / 1.3)}
        >
          <ZoomOut />
        </button>
        <button type="button" className="icon-button" aria-label="Fit" onClick={() => controls.current.fit()}>
          <Maximize />
        </button>
      </div>
    </div>
  );
}

interface StateProps {
  drawn: DrawnState;
  active: boolean;
  visited: boolean;
  picked: boolean;
  onPick: () => void;
}

function State({ drawn, active, visited, picked, onPick }: StateProps) {
  const { x, y, width, height, compound, name, path, initial, description } = drawn;
  return (
    <g
      className={compound ? 'state compound' : 'state'}
      transform={`translate(${x} ${y})`}
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- SVG has no button
      role="button"
      tabIndex={0}
      aria-label={path}
      aria-current={active}
      aria-pressed={picked}
      data-visited={visited}
      onClick={onPick}
      onKeyDown={({ key }) => (key === 'Enter' || key === ' ') && onPick()}
    >
      {description && <title>{description}</title>}
      {active && !compound && <rect className="halo" width={width} height={height} rx={10} />}
      <rect width={width} height={height} rx={compound ? 14 : 10} />
      <text x={compound ? 14 : width / 2} y={compound ? 17 : height / 2}>
        {name}
      </text>
      {initial && <circle cx={compound ? 3 : 2} cy={compound ? 3 : 2} r={4.5} />}
    </g>
  );
}

const towards = (from: Point, to: Point, most: number): Point => {
  const share = Math.min(0.5, most / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
};

const rounded = (points: Point[]): string =>
  points
    .map((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before || !after) return `${before ? 'L' : 'M'}${point.x} ${point.y}`;
      const [enter, leave] = [towards(point, before, CORNER), towards(point, after, CORNER)];
      return `L${enter.x} ${enter.y}Q${point.x} ${point.y} ${leave.x} ${leave.y}`;
    })
    .join('');

interface ArrowProps {
  arrow: Way & Partial<Pick<DrawnTransition, 'label'>>;
  mark: string;
  meaning: string;
}

function Arrow({ arrow: { points, label, source, target }, mark, meaning }: ArrowProps) {
  const [bend, tip] = points.slice(-2);
  if (!bend || !tip) return null;
  const angle = (Math.atan2(tip.y - bend.y, tip.x - bend.x) * 180) / Math.PI;
  return (
    <g className="arrow" data-mark={mark} data-from={source} data-to={target}>
      <title>{meaning}</title>
      <path className="reach" d={rounded(points)} />
      <path className="line" d={rounded(points)} />
      <path
        className="head"
        d="M0 0L-8 -4.5V4.5Z"
        transform={`translate(${tip.x} ${tip.y}) rotate(${angle})`}
      />
      {label && <rect x={label.x} y={label.y} width={label.width} height={label.height} rx={6} />}
      {label?.lines.map(({ text, guard }, index) => (
        <text
          key={text}
          className={guard ? 'guard' : undefined}
          x={label.x + label.width / 2}
          y={label.y + 2 + (index + 0.5) * LINE}
        >
          {text}
        </text>
      ))}
    </g>
  );
}
