// The report's style sheet.
#pragma once

#include <string_view>

namespace pilot {

inline constexpr std::string_view report_style = R"css(
:root { color-scheme: light; --ink: #1c2430; --soft: #5c6670; --rule: #dde1e6 }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 998px; padding: 32px 24px 64px; color: var(--ink); background: #fff;
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; print-color-adjust: exact }
h1 { margin: 0; font-size: 28px }
h2 { margin: 40px 0 6px; padding-top: 16px; border-top: 1px solid var(--rule); font-size: 20px }
h3 { margin: 0; font-size: 15px }
p { margin: 6px 0 }
nav a { margin-right: 16px; color: #0072b2; text-decoration: none }
small, .note, figcaption { color: var(--soft); font-size: 13.5px; font-weight: 400 }
figcaption b { margin-right: 6px; color: var(--ink) }
figure { margin: 14px 0 }
code, pre { font: 13px/1.5 ui-monospace, monospace }
pre { margin: 8px 0; padding: 8px 12px; border-radius: 6px; background: #f4f6f8; white-space: pre-wrap }
svg, img { max-width: 100%; height: auto }
canvas { display: block; width: 100%; margin-top: 4px }
summary { cursor: pointer }
table { margin: 10px 0; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 5px 12px; border-bottom: 1px solid var(--rule); text-align: right;
  vertical-align: top; overflow-wrap: normal }
th { color: var(--soft); font-weight: 600 }
th:first-child, td:first-child, .left { text-align: left }
.wide { overflow-x: auto }
.matrix td + td { min-width: 72px; border: 2px solid #fff; text-align: center }
.matrix th + th { text-align: center }
.tiles { display: flex; flex-wrap: wrap; gap: 12px; margin: 18px 0 }
.tiles div { flex: 1 1 150px; padding: 10px 14px; border-radius: 8px; background: #f4f6f8 }
.tiles b { display: block; font-size: 22px }
.findings { margin: 12px 0; padding: 8px 14px 8px 32px; border-left: 4px solid #e69f00; background: #fff8e8 }
.diagram { text-align: center }
.card { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 400px), 1fr)); gap: 4px 16px;
  align-items: start; margin: 14px 0; padding: 14px 16px; border: 1px solid var(--rule); border-radius: 8px;
  break-inside: avoid }
.card ul { margin: 4px 0; padding: 0; list-style: none }
.chip { white-space: nowrap }
.chip i { display: inline-block; width: 11px; height: 11px; margin-right: 5px; border-radius: 3px }
.legend .chip { margin-right: 14px }
.controls { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin: 12px 0 }
.controls span { margin-left: auto; color: var(--soft); font-size: 13.5px }
.controls input, select, button { padding: 4px 10px; border: 1px solid #c5cbd3; border-radius: 6px;
  background: #fff; font: 13.5px system-ui, sans-serif }
text { fill: var(--ink); font-size: 12.5px; text-anchor: middle }
.tick { fill: var(--soft); font-size: 11px }
.end { text-anchor: end }
.name { font-size: 14px; font-weight: 600 }
.halo { stroke: #fff; stroke-width: 7px; stroke-linejoin: round; paint-order: stroke }
.grid { stroke: #e8eaed }
.axis { stroke: #9aa3ad }
.mark { stroke: #9aa3ad; stroke-dasharray: 2 3 }
.bars { fill: #e1e5ea }
.line { fill: none; stroke-width: 2.5 }
.mean { fill: none; stroke: var(--ink); stroke-width: 1.2; stroke-dasharray: 4 3 }
.dots { fill: var(--ink); fill-opacity: .8 }
@media print { nav, .controls { display: none } }
)css";

}  // namespace pilot
