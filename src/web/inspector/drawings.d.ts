/** By the chart's kind. `scripts/draw-charts.js` makes them. */
declare module 'virtual:drawings' {
  const drawings: Record<string, import('./drawing.ts').Drawing | undefined>;
  export default drawings;
}
