// A state chart with its layout, as the build makes it from the machine.

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Transition {
  id: string;
  /** States are named by their path, such as `seeking.lost`. The root's is empty. */
  source: string;
  target: string | null;
  /** As a step names it. Empty for a transition that needs no event. */
  event: string;
  /** As a person reads it: the event, or the delay. */
  trigger: string;
  guard: string | null;
  actions: string[];
}

export interface DrawnState extends Box {
  path: string;
  name: string;
  description: string | null;
  initial: boolean;
  compound: boolean;
}

export interface DrawnTransition extends Transition {
  target: string;
  points: Point[];
  label: Box & { lines: { text: string; guard: boolean }[] };
}

/** One arrow of an outline. It stands for all transitions from within one state to within its sibling. */
export interface Way {
  id: string;
  source: string;
  target: string;
  points: Point[];
  transitions: string[];
}

export interface Layout {
  width: number;
  height: number;
  /** A parent comes before its children. */
  states: DrawnState[];
}

export interface Drawing extends Layout {
  drawn: DrawnTransition[];
  /** The same states with few arrows and no labels, for a chart that is too large to take in at once. */
  outline: (Layout & { ways: Way[] }) | null;
  /** Those without a target, those between a state and itself or one inside it, and those that many states share. */
  listed: Transition[];
}
