#ifndef CEREBRO_REPORTER_STYLE_H_
#define CEREBRO_REPORTER_STYLE_H_

namespace cerebro::reporter {

// The page's style sheet. It has a class c<N> for each of plot.h's kColours.
inline constexpr char kStyle[] = R"(
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1c2430;
  --soft: #5d6878; --line: #e1e5eb; --accent: #2563c9; --bad: #c2352b;
  --ran: #dff3e3; --miss: #fde0dd; --far: #e9ebef; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --card: #1a2029; --ink: #e3e8ef; --soft: #97a3b4;
    --line: #2c3542; --accent: #6aa5ff; --bad: #ff8075;
    --ran: #17351f; --miss: #47211e; --far: #272e38; } }
* { box-sizing: border-box; }
body { max-width: 1240px; margin: 0 auto; padding: 20px 24px 60px;
  background: var(--page); color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif; }
header { display: flex; flex-wrap: wrap; gap: 8px 24px; align-items: baseline;
  justify-content: space-between; margin-bottom: 14px; }
h1 { margin: 0; font-size: 24px; overflow-wrap: anywhere; }
h1 small { margin-left: 6px; font-size: 14px; }
h2 { margin: 26px 0 0; font-size: 18px; }
h3 { margin: 12px 0 4px; font-size: 12px; color: var(--soft); }
nav { display: flex; flex-wrap: wrap; gap: 4px 16px; }
a { color: var(--accent); text-decoration: none; }
small, .lead, .tiles span, th, .legend { color: var(--soft); font-weight: 400; }
small, th { font-size: 12px; }
.lead { margin: 2px 0 10px; }
code, pre { font: 12.5px/1.45 ui-monospace, monospace; overflow-wrap: anywhere; }
pre { margin: 0; padding: 8px 10px; max-height: 22em; overflow: auto;
  background: var(--page); border-radius: 6px; }
.command, .input { white-space: pre-wrap; }
.command { user-select: all; }
.tiles, .plots, .beside { display: grid; gap: 12px; margin-bottom: 12px; }
.tiles { grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); }
.plots { grid-template-columns: repeat(auto-fit, minmax(280px, 1fr)); }
.beside { grid-template-columns: minmax(0, 1fr) minmax(0, 2.03fr); }
@media (max-width: 900px) { .beside { grid-template-columns: minmax(0, 1fr); } }
.tiles div, figure, .scroll, details, .note { margin: 0; background: var(--card);
  border: 1px solid var(--line); border-radius: 8px; }
.tiles div, figure, details, .note { padding: 10px 14px; }
.tiles b { display: block; font-size: 24px; line-height: 1.25; }
.note { margin-bottom: 12px; border-left: 4px solid #d9920a;
  overflow-wrap: anywhere; }
.bad { color: var(--bad); }
figcaption { margin-bottom: 4px; font-weight: 600; }
svg { display: block; width: 100%; }
svg text { fill: var(--soft); font-size: 11px; }
.grid { stroke: var(--line); }
polyline { fill: none; stroke: currentColor; stroke-width: 1.8;
  stroke-linejoin: round; }
circle { fill: currentColor; }
.dot { opacity: .75; } .rest { color: var(--soft); opacity: .22; }
.c0 { color: var(--accent); } .c1 { color: #d9730d; } .c2 { color: #199473; }
.c3 { color: #b54fb0; } .c4 { color: #a38a00; } .c5 { color: #7b8794; }
.key { display: inline-block; width: 9px; height: 9px; margin: 0 5px 0 8px;
  border-radius: 50%; background: currentColor; }
.scroll { overflow-x: auto; }
details { margin-top: 6px; }
details .scroll { border: 0; }
summary { cursor: pointer; overflow-wrap: anywhere; }
.file summary { display: flow-root list-item; }
.figures { float: right; }
.figures small { margin-right: 16px; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 6px 10px; text-align: left; }
th { white-space: nowrap; }
td { border-top: 1px solid var(--line); }
.n { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.blockers td > small { display: block; white-space: nowrap; }
.blockers td > code { display: block; min-width: 12em; }
.blockers td:nth-child(2) code { font-weight: 600; }
.conditions, .changes { table-layout: fixed; }
.conditions th:nth-child(1) { width: 3.5em; }
.conditions th:nth-child(3) { width: 26%; }
.changes th:nth-child(1) { width: 20%; }
.conditions td, .changes td { vertical-align: top; overflow-wrap: anywhere; }
.conditions td > small, .changes td > small { display: block; white-space: normal; }
.conditions td:nth-child(2) code { font-weight: 600; }
.conditions .seed { width: auto; }
.changes td { padding: 2px 10px; }
.changes code { display: block; white-space: pre-wrap; }
.results { table-layout: fixed; }
.results td { padding: 0 10px; border: 0; }
.results code { display: block; white-space: pre-wrap; }
.ran { background: var(--ran); } .miss { background: var(--miss); }
.far { background: var(--far); }
.lead b, .source b { font-weight: 400; }
.source { margin-top: 8px; max-height: 80vh; overflow: auto; }
.source pre { padding: 0; max-height: none; overflow: visible; background: none;
  white-space: pre-wrap; content-visibility: auto;
  contain-intrinsic-size: auto 3600px; }
.source b { display: block; }
.source u { text-decoration: none; font-weight: 700; scroll-margin: 8em; }
.source u:target { outline: 2px solid var(--accent); }
.source em { color: var(--accent); font: 11px system-ui, sans-serif; }
.seed { width: 300px; overflow: hidden; white-space: nowrap;
  text-overflow: ellipsis; }
.bar { display: inline-block; width: 70px; height: 7px; margin-left: 8px;
  overflow: hidden; border-radius: 4px; background: var(--line); }
.bar i { display: block; height: 100%; background: var(--accent); }
.tag { padding: 0 7px; border: 1px solid; border-radius: 9px; font-size: 11px;
  white-space: nowrap; opacity: .8; }
)";

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_STYLE_H_
