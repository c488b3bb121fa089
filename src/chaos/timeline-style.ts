export const STYLE = `
:root {
  color-scheme: light dark;
  --ground: light-dark(#f4f4f6, #0c0d10); --surface: light-dark(#fff, #141519);
  --line: light-dark(#e7e7ec, #26282f); --text: light-dark(#1b1c22, #ececf1); --faint: light-dark(#686b78, #8f92a0);
  --accent: light-dark(#6561e6, #a3a2ff); --good: light-dark(#13753f, #58cf8c);
  --warn: light-dark(#8f5700, #e9b55c); --bad: light-dark(#c02b37, #ff8a8f);
}
body { margin: 0 auto; padding: 40px 24px; max-width: 1200px; background: var(--ground); color: var(--text);
  font: 14px/1.5 Inter, system-ui, sans-serif; font-variant-numeric: tabular-nums; }
h1 { margin: 0; font-size: 26px; letter-spacing: -0.02em; }
h2 { margin: 32px 0 8px; font-size: 16px; }
p { margin: 4px 0 12px; color: var(--faint); }
code, pre { font: 12px/1.6 ui-monospace, Menlo, 'DejaVu Sans Mono', monospace; }
pre { overflow-x: auto; }
.good { color: var(--good); }
.bad, .bad b, li > b { color: var(--bad); }
.counts { display: flex; flex-wrap: wrap; gap: 12px; margin: 20px 0; color: var(--faint); }
.counts > div, .chart, table, li { border: 1px solid var(--line); border-radius: 10px; background: var(--surface); }
.counts > div { flex: 1; padding: 12px 16px; }
.counts > div:not(.bad) b { color: var(--text); }
.counts b { display: block; font-size: 26px; line-height: 1.2; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 20px; }
dt, th, summary, small { color: var(--faint); font-weight: 400; }
dd { margin: 0; }
ul { padding: 0; list-style: none; }
li { margin-bottom: 8px; padding: 10px 16px; overflow-wrap: anywhere; }
.chart { overflow-x: auto; }
.lane { display: flex; border-top: 1px solid var(--line); }
.lane > span { position: sticky; left: 0; z-index: 1; flex: 0 0 64px; padding: 4px 12px; background: var(--surface); }
.lane > div { position: relative; flex: 1; height: calc(38px + var(--rows, 0) * 7px);
  background: linear-gradient(to right, var(--line) 1px, transparent 1px) 0 0 / var(--tick) 100%; }
.lane > div > * { position: absolute; }
.axis { border: 0; }
.axis > div { height: 26px; }
.axis small { padding: 4px 6px; white-space: nowrap; }
.fault { background: color-mix(in srgb, var(--warn) 16%, transparent); box-shadow: inset 2px 0 var(--warn); }
b.fault { top: 0; bottom: 0; overflow: hidden; color: var(--warn); font-size: 11px; line-height: 22px;
  text-indent: 6px; text-overflow: ellipsis; white-space: nowrap; }
i { min-width: 2px; height: 5px; border-radius: 2px; }
.lane i { top: calc(23px + var(--row) * 7px); }
.answered { background: var(--accent); }
.cut { background: color-mix(in srgb, var(--faint) 55%, transparent); }
.blamed { background: var(--bad); }
.fix { background: light-dark(#d9569f, #f08cc4); }
.review { background: light-dark(#1596b0, #5ccfe6); }
.deploy { background: var(--good); }
i.dot { top: auto; bottom: 4px; width: 6px; height: 6px; border-radius: 50%; }
.push { background: var(--good); }
i.merge { border-radius: 0; background: var(--text); rotate: 45deg; }
.person { background: var(--warn); }
.legend span { white-space: nowrap; }
.legend i { display: inline-block; margin: 0 6px 1px 16px; }
.legend i:not(.dot) { width: 18px; }
.legend i.fault { height: 12px; margin: 0 6px -1px 0; }
table { width: 100%; border-spacing: 0; }
th, td { padding: 6px 16px; text-align: left; }
td { border-top: 1px solid var(--line); }
`;
